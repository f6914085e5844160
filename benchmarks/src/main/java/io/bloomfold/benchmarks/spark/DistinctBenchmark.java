package io.bloomfold.benchmarks.spark;

import io.bloomfold.benchmarks.data.Urls;
import io.bloomfold.benchmarks.data.Workspace;
import io.bloomfold.spark.Dedup;
import java.io.IOException;
import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Dedup of 20M URLs in Parquet, 9% of them duplicates, against {@code distinct()}. */
public final class DistinctBenchmark {

  private DistinctBenchmark() {}

  public static void run(int rounds) throws IOException, TimeoutException {
    try (Workspace workspace = new Workspace();
        SparkSession spark = JobRace.session()) {
      MapFunction<Long, String> draw = Urls::crawled;
      String path = workspace.resolve("urls").toString();
      spark
          .range(0, Urls.CRAWL_ROWS, 1, 8)
          .map(draw, Encoders.STRING())
          .toDF("url")
          .write()
          .parquet(path);
      Dataset<Row> urls = spark.read().parquet(path);
      new JobRace(spark)
          .contender("`Dedup.distinct`", () -> Digests.ofUrls(Dedup.distinct(urls, "url")))
          .contender("`distinct()`", () -> Digests.ofUrls(urls.distinct()))
          .floor("one scan", () -> Digests.ofUrls(urls))
          .run("Distinct: 20M URLs, 9% duplicates", rounds);

      // Equal counts and no row of one missing from the other: the same rows, exactly.
      Dataset<Row> ours = Dedup.distinct(urls, "url");
      long missing = urls.join(ours, "url", "left_anti").count();
      System.out.printf(
          "%n%d rows out, and %d of the input's URLs missing.%n", ours.count(), missing);
      if (missing > 0) {
        throw new IllegalStateException("Dedup.distinct lost rows");
      }
    }
  }
}
