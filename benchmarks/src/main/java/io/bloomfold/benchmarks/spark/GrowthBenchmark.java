package io.bloomfold.benchmarks.spark;

import io.bloomfold.benchmarks.report.Table;
import io.bloomfold.spark.BloomJoin;
import io.bloomfold.spark.Dedup;
import io.bloomfold.spark.SparkFilters;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.LongFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Each job at its usual size and at ten times that, in one heap. The rows are computed and not
 * stored, and the right results follow from their formulas.
 */
public final class GrowthBenchmark {
  private GrowthBenchmark() {}

  public static void run(int rounds) throws IOException, TimeoutException {
    Table.start(
        "Ten times the size, in a heap of " + (Runtime.getRuntime().maxMemory() >> 20) + " MiB",
        "Job",
        "Seconds",
        "At ten times",
        "Factor",
        "Shuffled, MB",
        "At ten times",
        "Heap, MB",
        "At ten times");
    try (SparkSession spark = JobRace.session()) {
      row("build, 50M longs", rounds, times -> build(spark, times * 50_000_000));
      row("join, 30M rows to 5M", rounds, times -> join(spark, times * 5_000_000));
      row("distinct, 20M URLs", rounds, times -> distinct(spark, times * 20_000_000));
    }
    try (SparkSession spark = JobRace.onExecutors()) {
      row("the build, on two executors", rounds, times -> build(spark, times * 50_000_000));
    }
  }

  private static void row(String title, int rounds, LongFunction<JobRace> sized)
      throws TimeoutException {
    Job usual = sized.apply(1).warmUp().measure(rounds).get(0);
    Job large = sized.apply(10).measure(rounds).get(0);
    Table.row(
        title,
        usual.seconds.toString(),
        large.seconds.toString(),
        large.seconds.ratioTo(usual.seconds),
        Table.number(usual.shuffled.median(), 0),
        Table.number(large.shuffled.median(), 0),
        Table.number(usual.heap.median(), 0),
        Table.number(large.heap.median(), 0));
  }

  private static JobRace build(SparkSession spark, long keys) {
    Dataset<Long> ids = spark.range(0, keys, 1, 8);
    return new JobRace(spark)
        .contender(
            "ours",
            () -> BuildBenchmark.finds(keys, SparkFilters.bloom(ids, "id", 0.01)::mightContain));
  }

  private static JobRace join(SparkSession spark, long rightRows) {
    Dataset<Row> right =
        spark.range(0, rightRows, 1, 8).selectExpr("xxhash64(id) AS key", "id AS value");
    Dataset<Row> left =
        spark
            .range(0, 6 * rightRows, 1, 8)
            .selectExpr(
                "pmod(xxhash64(id, 1), " + 20 * rightRows + ") AS value", "string(id) AS payload")
            .selectExpr("xxhash64(value) AS key", "payload", "value");
    return new JobRace(spark)
        .contender(
            "ours",
            () ->
                Digests.ofJoin(BloomJoin.join(left.drop("value"), right, List.of("key"), "inner")))
        .contender("the formula", () -> Digests.ofJoin(left.where("value < " + rightRows)));
  }

  /** The last 9% of the rows repeat the first. */
  private static JobRace distinct(SparkSession spark, long rows) {
    long unique = rows / 100 * 91;
    String url =
        "concat('https://news', id %% %1$s %% 100000, '.example.org/world/science/archive/report/', id %% %1$s * 7919, '/index.html') AS url"
            .formatted(unique);
    int partitions = (int) (rows / 2_500_000);
    return new JobRace(spark)
        .contender(
            "ours",
            () ->
                Digests.ofUrls(
                    Dedup.distinct(spark.range(0, rows, 1, partitions).selectExpr(url), "url")))
        .contender("the formula", () -> Digests.ofUrls(spark.range(unique).selectExpr(url)));
  }
}
