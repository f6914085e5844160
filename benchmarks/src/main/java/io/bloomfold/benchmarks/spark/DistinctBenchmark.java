package io.bloomfold.benchmarks.spark;

import io.bloomfold.benchmarks.data.Urls;
import io.bloomfold.benchmarks.data.Workspace;
import io.bloomfold.spark.Dedup;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Dedup of URLs in Parquet, against {@code distinct()}. */
public final class DistinctBenchmark {
  private static final long SWEEP_ROWS = 10_000_000;

  private DistinctBenchmark() {}

  /** 20M URLs, 9% of them duplicates. */
  public static void run(int rounds) throws IOException, TimeoutException {
    try (Workspace workspace = new Workspace();
        SparkSession spark = JobRace.session()) {
      Dataset<Row> urls = parquet(spark, workspace, Urls.CRAWL_ROWS, Urls::crawled);
      race(urls).run("Distinct: 20M URLs, 9% duplicates", rounds);
    }
  }

  /** Half as many, with ever more duplicates. */
  public static void sweep(int rounds) throws IOException, TimeoutException {
    Map<String, MapFunction<Long, String>> inputs = new LinkedHashMap<>();
    inputs.put("none", Urls::of);
    // Drawing n rows from k URLs leaves k(1 - e^(-n/k)) distinct ones.
    inputs.put("30%", row -> drawn(row, 1.313));
    inputs.put("50%", row -> drawn(row, 0.6275));
    inputs.put("90%", row -> drawn(row, 0.1));
    inputs.put("each URL twice", row -> Urls.of(row % (SWEEP_ROWS / 2)));
    inputs.put("one URL in half of the rows", row -> Urls.of(row % 2 == 0 ? 0 : row));
    inputs.put("one URL in 99%", row -> Urls.of(row % 100 > 0 ? 0 : row));
    JobRace.startSweep(
        "Distinct of 10M URLs, in seconds", "Duplicates", "`Dedup.distinct`", "`distinct()`");
    try (SparkSession spark = JobRace.session()) {
      boolean warm = false;
      for (Map.Entry<String, MapFunction<Long, String>> input : inputs.entrySet()) {
        try (Workspace workspace = new Workspace()) {
          JobRace race = race(parquet(spark, workspace, SWEEP_ROWS, input.getValue()));
          (warm ? race : race.warmUp()).sweepRow(input.getKey(), rounds);
          warm = true;
        }
      }
      // The first pass stops only between waves of tasks, so here it reads everything.
      spark.conf().set("spark.sql.files.maxPartitionNum", 2);
      try (Workspace workspace = new Workspace()) {
        race(parquet(spark, workspace, SWEEP_ROWS, inputs.get("90%")))
            .sweepRow("90%, in one partition a core", rounds);
      }
    }
  }

  private static String drawn(long row, double urlsPerRow) {
    return Urls.of(new SplittableRandom(row).nextLong((long) (urlsPerRow * SWEEP_ROWS)));
  }

  private static JobRace race(Dataset<Row> urls) {
    return new JobRace(urls.sparkSession())
        .contender("`Dedup.distinct`", () -> Digests.ofUrls(Dedup.distinct(urls, "url")))
        .contender("`distinct()`", () -> Digests.ofUrls(urls.distinct()))
        .floor("one scan", () -> Digests.ofUrls(urls));
  }

  private static Dataset<Row> parquet(
      SparkSession spark, Workspace workspace, long rows, MapFunction<Long, String> url) {
    return workspace.parquet(
        "urls", spark.range(0, rows, 1, 8).map(url, Encoders.STRING()).toDF("url"));
  }
}
