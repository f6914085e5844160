package io.bloomfold.examples;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;

import io.bloomfold.Filter;
import io.bloomfold.spark.BroadcastFilter;
import io.bloomfold.spark.SparkFilters;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Saves a filter of blocked URLs in one job, and broadcasts it to drop their visits in another. */
public final class BlockList {
  /** Nothing checks a hit again here, so a false positive blocks an innocent URL. */
  private static final double FPP = 1e-9;

  private BlockList() {}

  public static void main(String[] arguments) throws IOException {
    Path file = Path.of("target/blocked.bloom");
    try (SparkSession spark = SparkSession.builder().appName("block list").getOrCreate()) {
      SparkFilters.bloom(spark.read().text("data/watch-list.txt"), "value", FPP).save(file);

      Dataset<Row> visits =
          spark.read().option("sep", "\t").csv("data/visits.tsv").toDF("url", "visitor");
      try (BroadcastFilter blocked = SparkFilters.broadcast(spark, Filter.load(file))) {
        Dataset<Row> allowed = visits.where(not(blocked.mightContain(col("url"))));
        System.out.println(allowed.count() + " of " + visits.count() + " visits allowed");
      }
    }
  }
}
