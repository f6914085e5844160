package io.bloomfold.examples;

import static org.apache.spark.sql.functions.col;

import io.bloomfold.spark.Dedup;
import io.bloomfold.spark.DedupRun;
import io.bloomfold.spark.DedupState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Deduplicates a file of URLs exactly, and then gives each day only the URLs that are new. */
public final class UrlDedup {
  private UrlDedup() {}

  public static void main(String[] arguments) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("URL dedup").getOrCreate()) {
      Dataset<Row> urls = spark.read().text("data/urls.txt").toDF("url");
      System.out.println(Dedup.distinct(urls, "url").count() + " distinct URLs");

      Path folder = Files.createTempDirectory(Path.of("target"), "crawl");
      DedupState seen = DedupState.exact(spark, folder + "/seen");
      Dataset<Row> monday = urls.where(col("url").contains("1"));
      DedupRun first = seen.writeNewRows(monday, folder + "/monday", UrlDedup::write);
      DedupRun second = seen.writeNewRows(urls, folder + "/tuesday", UrlDedup::write);
      System.out.println(first.newRows() + " new on Monday");
      System.out.println(second.newRows() + " new on Tuesday");
    }
  }

  private static void write(Dataset<Row> rows, String directory) {
    rows.write().text(directory);
  }
}
