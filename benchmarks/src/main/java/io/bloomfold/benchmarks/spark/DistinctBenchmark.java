package io.bloomfold.benchmarks.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.row_number;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.xxhash64;

import io.bloomfold.benchmarks.data.Urls;
import io.bloomfold.benchmarks.data.Workspace;
import io.bloomfold.spark.Dedup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.types.DataTypes;

/** Dedup of URLs in Parquet, against {@code distinct()}. */
public final class DistinctBenchmark {
  private static final String AUTO = "spark.bloomfold.auto";
  private static final long SWEEP_ROWS = 10_000_000;

  private DistinctBenchmark() {}

  /** 20M URLs, 9% of them duplicates. */
  public static void run(int rounds) throws IOException, TimeoutException {
    try (Workspace workspace = new Workspace();
        SparkSession spark = JobRace.session()) {
      Dataset<Row> urls = parquet(spark, workspace, Urls.CRAWL_ROWS, Urls::crawled);
      race(urls)
          .contender("`distinct()`, with `spark.bloomfold.auto`", () -> automatic(urls))
          .run("Distinct: 20M URLs, 9% duplicates", rounds);
    }
  }

  /** The same URLs, each with the time of its fetch and a page, of which the latest stays. */
  public static void latest(int rounds) throws IOException, TimeoutException {
    try (Workspace workspace = new Workspace();
        SparkSession spark = JobRace.session()) {
      latest(workspace.parquet("few", fetches(spark, Urls.CRAWL_ROWS / 40))).warmUp();
      latest(workspace.parquet("all", fetches(spark, Urls.CRAWL_ROWS)))
          .runWarm("Latest of 20M fetches of 1 KB, 9% duplicates", rounds);
    }
  }

  /** Stores the URLs for the benchmark of the Python package. */
  public static void storeUrls(Path folder) throws IOException {
    try (SparkSession spark = JobRace.session()) {
      urls(spark, Urls.CRAWL_ROWS, Urls::crawled).write().mode("ignore").parquet(folder.toString());
    }
  }

  private static JobRace latest(Dataset<Row> fetches) {
    Column newestFirst = col("fetched").desc();
    Column place = row_number().over(Window.partitionBy("url").orderBy(newestFirst));
    return new JobRace(fetches.sparkSession())
        .contender(
            "`Dedup.distinct`",
            () -> Digests.ofFetches(Dedup.distinct(fetches, List.of("url"), newestFirst)))
        .contender(
            "`row_number() = 1`",
            () -> Digests.ofFetches(fetches.withColumn("place", place).where("place = 1")))
        .floor("one scan", () -> Digests.ofFetches(fetches));
  }

  private static Dataset<Row> fetches(SparkSession spark, long rows) {
    Column url = udf((UDF1<Long, String>) Urls::crawled, DataTypes.StringType).apply(col("id"));
    Column page = udf((UDF1<Long, String>) Urls::page, DataTypes.StringType).apply(col("id"));
    return spark
        .range(0, rows, 1, 64)
        .select(url.as("url"), xxhash64(col("id")).as("fetched"), page.as("page"));
  }

  private static Row automatic(Dataset<Row> urls) {
    urls.sparkSession().conf().set(AUTO, true);
    try {
      return Digests.ofUrls(urls.distinct());
    } finally {
      urls.sparkSession().conf().unset(AUTO);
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
      // Here every partition is a trial, and long enough for its keys to repeat.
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
    return workspace.parquet("urls", urls(spark, rows, url));
  }

  private static Dataset<Row> urls(SparkSession spark, long rows, MapFunction<Long, String> url) {
    return spark.range(0, rows, 1, 8).map(url, Encoders.STRING()).toDF("url");
  }
}
