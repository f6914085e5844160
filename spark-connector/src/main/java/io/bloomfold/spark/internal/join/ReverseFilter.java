package io.bloomfold.spark.internal.join;

import io.bloomfold.BloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.Shape;
import io.bloomfold.spark.internal.build.KeyRdd;
import io.bloomfold.spark.internal.build.MemoryLimits;
import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.probe.EqualityHash;
import io.bloomfold.spark.internal.probe.Probe;
import io.bloomfold.spark.internal.shim.Plans;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

/**
 * A filter of the keys that pass, to put in front of the build side. Once the larger side has been
 * thinned, the smaller one is most of the shuffle, and most of it may have no match either.
 */
final class ReverseFilter {
  /** Shuffling and sorting a row takes about as long as scanning and probing this many keys. */
  private static final double KEYS_PER_SHUFFLED_ROW = 12;

  /** Covers the sample's error. A filter that is still overfilled only lets more rows through. */
  private static final double MARGIN = 1.1;

  private ReverseFilter() {}

  /** Returns the filter, or nothing if it would save less than one more scan of the keys costs. */
  static Optional<Filter> ifItPays(
      JoinSide probe, Probe forward, double passRate, long buildKeys, double fpp) {
    SparkSession spark = probe.rows().sparkSession();
    long rows = probe.rows().count();
    long passing = (long) (rows * passRate * MARGIN) + 1;
    Shape shape = Shape.of(passing, fpp);
    if (((double) buildKeys - passing) * KEYS_PER_SHUFFLED_ROW < rows
        || shape.sizeInBytes() > MemoryLimits.broadcastBytes(spark.sparkContext())) {
      return Optional.empty();
    }
    JavaRDD<long[]> values =
        Values.of(probe.rows(), probe.hash()).map(chunk -> Values.passing(chunk, forward.filter()));
    BloomFilter filter =
        Plans.withSqlSettings(spark, () -> new KeyRdd(values, KeyType.INTEGER).plain(shape));
    filter.add(EqualityHash.UNKNOWN);
    return Optional.of(filter);
  }
}
