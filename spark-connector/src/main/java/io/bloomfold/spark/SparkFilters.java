package io.bloomfold.spark;

import io.bloomfold.BloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.Shape;
import io.bloomfold.spark.internal.build.ParallelBuild;
import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.probe.KeyForm;
import io.bloomfold.spark.internal.probe.KeyValue;
import io.bloomfold.spark.internal.probe.Probe;
import io.bloomfold.spark.internal.shim.Shim;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.StorageLevel;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Builds filters in parallel, and broadcasts them.
 *
 * <p>A key column holds integers, strings without a collation, or binary values. Nulls are skipped.
 * A filter built here equals one of the same shape and keys built in a single JVM.
 */
public final class SparkFilters {
  private static final Logger LOG = LoggerFactory.getLogger(SparkFilters.class);

  /** An estimate of the count this far over the plan is no longer the estimate's own error. */
  private static final double OVERFILL = 1.1;

  private SparkFilters() {}

  /**
   * Builds a filter that keeps the rate {@code fpp}, sized for the column's distinct keys. The
   * dataset is read once, and eight bytes a row are cached on the executors meanwhile.
   *
   * @throws IllegalArgumentException if the rate or the column's type is not allowed
   */
  public static BloomFilter bloom(Dataset<?> dataset, String column, double fpp) {
    // Refuses a bad rate before any job runs.
    Shape.of(0, fpp);
    Column key = dataset.col(column);
    KeyType keyType = keyType(dataset, key);
    return Shim.withSqlSettings(
        dataset.sparkSession(),
        () -> {
          JavaRDD<long[]> values = Values.of(dataset, KeyValue.of(key));
          values.persist(StorageLevel.MEMORY_AND_DISK());
          try {
            return ParallelBuild.plain(
                values, Shape.of(Values.distinctBound(values), fpp), keyType);
          } finally {
            values.unpersist(false);
          }
        });
  }

  /**
   * Builds a filter of a given shape, in one pass. It logs a warning if the keys overfill it.
   *
   * @throws IllegalArgumentException if the column's type is not allowed, or the filter would not
   *     fit the driver
   */
  public static BloomFilter bloom(Dataset<?> dataset, String column, Shape shape) {
    Column key = dataset.col(column);
    KeyType keyType = keyType(dataset, key);
    BloomFilter filter =
        Shim.withSqlSettings(
            dataset.sparkSession(),
            () -> ParallelBuild.plain(Values.of(dataset, KeyValue.of(key)), shape, keyType));
    long count = filter.approximateCount();
    if (count > OVERFILL * shape.expectedKeys() && filter.expectedFpp() > shape.fpp()) {
      LOG.warn(
          "The filter of {} was sized for {} keys but holds about {}, so its false-positive rate is {} and not {}",
          column,
          shape.expectedKeys(),
          count,
          filter.expectedFpp(),
          shape.fpp());
    }
    return filter;
  }

  /** Broadcasts a filter. Do not change the filter afterwards. */
  public static BroadcastFilter broadcast(SparkSession spark, Filter filter) {
    return new BroadcastFilter(Probe.broadcast(spark.sparkContext(), filter));
  }

  private static KeyType keyType(Dataset<?> dataset, Column key) {
    return KeyForm.of(dataset.select(key).schema().fields()[0].dataType()).keyType();
  }
}
