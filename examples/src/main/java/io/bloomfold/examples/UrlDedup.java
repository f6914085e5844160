package io.bloomfold.examples;

import static org.apache.spark.sql.functions.col;

import io.bloomfold.BloomFilter;
import io.bloomfold.spark.BroadcastFilter;
import io.bloomfold.spark.Dedup;
import io.bloomfold.spark.SparkFilters;
import java.io.IOException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Deduplicates a file of URLs, then builds a filter of them and probes it from SQL. */
public final class UrlDedup {
  private UrlDedup() {}

  /** Takes the path of a file with one URL to a line. */
  public static void main(String[] arguments) throws IOException {
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[*]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.log.level", "WARN")
            .getOrCreate()) {
      Dataset<Row> urls = spark.read().text(arguments[0]).toDF("url");

      Dataset<Row> unique = Dedup.distinct(urls, "url");
      System.out.println(unique.count() + " distinct URLs");

      BloomFilter filter = SparkFilters.bloom(urls, "url", 0.01);
      try (BroadcastFilter seen = SparkFilters.broadcast(spark, filter)) {
        System.out.println(urls.where(seen.mightContain(col("url"))).count() + " rows found");
      }
    }
  }
}
