package io.bloomfold.benchmarks.spark;

import io.bloomfold.Shape;
import io.bloomfold.spark.SparkFilters;
import io.bloomfold.spark.SparkKeys;
import java.io.IOException;
import java.util.concurrent.TimeoutException;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;

/** A filter of 50M longs from some number of partitions, against {@code stat.bloomFilter}. */
public final class BuildBenchmark {
  private static final long KEYS = 50_000_000;
  private static final double FPP = 0.01;

  private BuildBenchmark() {}

  public static void run(int rounds, int partitions) throws IOException, TimeoutException {
    try (SparkSession spark = JobRace.session()) {
      JobRace.raiseFilterCaps(spark);

      Dataset<Long> ids = spark.range(0, KEYS, 1, partitions);
      new JobRace(spark)
          .contender(
              "`SparkFilters.bloom`, count given",
              () ->
                  finds(
                      KEYS,
                      SparkFilters.bloom(SparkKeys.of(ids, "id"), Shape.of(KEYS, FPP))
                          ::mightContain))
          .contender(
              "`SparkFilters.bloom`, sizing itself",
              () -> finds(KEYS, SparkFilters.bloom(ids, "id", FPP)::mightContain))
          .contender(
              "`stat.bloomFilter`, caps raised",
              () -> finds(KEYS, ids.stat().bloomFilter("id", KEYS, FPP)::mightContainLong))
          .floor("one scan", () -> ids.selectExpr("bit_xor(xxhash64(id))").first())
          .run("Build: 50M longs, " + partitions + " partitions", rounds);
    }
  }

  /** Checks a sample of the keys, and that the rate is near the one asked for. */
  static boolean finds(long keys, LongPredicate filter) {
    if (!LongStream.range(0, 5000).map(i -> i * (keys / 5000)).allMatch(filter)
        || LongStream.range(-50_000, 0).filter(filter).count() > 50_000 * FPP * 1.3) {
      throw new IllegalStateException("a filter misses a key, or its rate");
    }
    return true;
  }
}
