package io.bloomfold.examples;

import io.bloomfold.spark.BloomJoin;
import io.bloomfold.spark.JoinOptions;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Joins many orders to a few flagged customers. Orders that cannot match skip the shuffle. */
public final class JoinPrefilter {
  private JoinPrefilter() {}

  public static void main(String[] arguments) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("join").getOrCreate()) {
      // Spark would broadcast tables this small. Real ones are too large for that.
      spark.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);
      Dataset<Row> orders =
          spark.range(1_000_000).selectExpr("id AS order", "concat('c', id % 200000) AS customer");
      Dataset<Row> flagged = spark.range(0, 200_000, 50).selectExpr("concat('c', id) AS customer");

      // BloomJoin.join gives just the rows. A plan also says what the filter did.
      BloomJoin join =
          BloomJoin.plan(orders, flagged, List.of("customer"), "inner", JoinOptions.defaults());
      System.out.println(join.result().count() + " orders matched");
      System.out.println(join.rowsPassed() + " of " + join.rowsProbed() + " were shuffled");
    }
  }
}
