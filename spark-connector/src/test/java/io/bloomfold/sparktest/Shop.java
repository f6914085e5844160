package io.bloomfold.sparktest;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Tables for tests of automatic filters: each sale has an order, each order a customer. */
final class Shop {
  private static final Map<String, StructType> STORED = new HashMap<>();

  private Shop() {}

  static SparkSession open(SparkSession spark) {
    table(spark, "customers", 500, "id AS c_id", "id % 50 AS c_city");
    table(
        spark,
        "orders",
        5000,
        "id AS o_id",
        "nullif(id % 500, 3) AS o_customer",
        "id % 100 AS o_kind");
    table(
        spark,
        "sales",
        40_000,
        "nullif(id % 5000, 7) AS s_order",
        "int(id % 97) AS s_amount",
        "hash(id) AS s_note");
    return spark;
  }

  /** Writes each table once for all tests of this JVM. Another may be running beside it. */
  private static void table(SparkSession spark, String name, long rows, String... columns) {
    String path = Path.of("target/shop-" + ProcessHandle.current().pid(), name).toUri().toString();
    if (!STORED.containsKey(name)) {
      view(spark, name, rows, columns);
      spark.table(name).write().mode("overwrite").parquet(path);
      STORED.put(name, spark.table(name).schema());
    }
    spark.read().schema(STORED.get(name)).parquet(path).createOrReplaceTempView(name);
  }

  static void view(SparkSession spark, String name, long rows, String... columns) {
    spark.range(0, rows, 1, 2).selectExpr(columns).createOrReplaceTempView(name);
  }
}
