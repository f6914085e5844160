package io.bloomfold.sparktest;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Makes the views {@code facts}, {@code keys} and {@code kinds}, for one type of key. */
final class Tables {
  static final boolean HAS_LAKEHOUSES =
      Tables.class.getResource("/org/apache/iceberg/Table.class") != null;

  static final boolean HAS_COMET =
      Tables.class.getResource("/org/apache/spark/CometPlugin.class") != null;

  private Tables() {}

  /**
   * Returns the settings of a session with the extension, and with Iceberg, Delta and Comet if
   * present.
   */
  static Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>(AutoQuery.EXTENSION);
    settings.put("spark.plugins", TaskFaults.class.getName());
    if (HAS_COMET) {
      settings.merge("spark.plugins", ",org.apache.spark.CometPlugin", String::concat);
      settings.put(
          "spark.shuffle.manager",
          "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager");
      settings.put("spark.memory.offHeap.enabled", "true");
      settings.put("spark.memory.offHeap.size", "1g");
    }
    if (HAS_LAKEHOUSES) {
      Path warehouse = Path.of("target/ice-" + ProcessHandle.current().pid());
      settings.merge(
          "spark.sql.extensions",
          ",org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"
              + ",io.delta.sql.DeltaSparkSessionExtension",
          String::concat);
      settings.put(
          "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
      settings.put("spark.databricks.delta.snapshotPartitions", "1");
      settings.put("spark.sql.catalog.ice", "org.apache.iceberg.spark.SparkCatalog");
      settings.put("spark.sql.catalog.ice.type", "hadoop");
      settings.put("spark.sql.catalog.ice.warehouse", warehouse.toUri().toString());
    }
    return settings;
  }

  static SparkSession session() {
    Map<String, String> settings = settings();
    settings.put("spark.master", "local[2,3]");
    return AutoQuery.forSmallTables(TestSpark.with(settings));
  }

  /**
   * Stores the tables. The keys are all values of the kind, and the facts have some of them.
   *
   * @param numbers those of the facts' values, in the order in which they are written
   * @param run how many rows each value has
   * @param perFile how many values a file holds, which decides how tight its statistics are
   */
  static void create(
      SparkSession spark,
      TableKind table,
      KeyKind key,
      List<Integer> numbers,
      int run,
      int perFile,
      Path folder) {
    Dataset<Row> values = key.values(spark);
    String all =
        "(SELECT transform(array_sort(collect_list(struct(i, k)), (a, b) -> a.i - b.i), x -> x.k) FROM pool)";
    String number = "array" + numbers.toString().replace('[', '(').replace(']', ')');
    values.createOrReplaceTempView("pool");
    Dataset<Row> facts =
        spark.sql(
            """
            SELECT id, int(nullif(id % 7, 3)) AS g, timestamp_seconds(1700000000 + 7 * id) AS ts,
              id DIV 3 AS parent, pool[numbers[int(id DIV RUN)]] AS k,
              pool[numbers[int(id % size(numbers))]] AS twin
            FROM (SELECT id, ALL AS pool, NUMBERS AS numbers FROM range(0, ROWS, 1, 1))\
            """
                .replace("RUN", "" + run)
                .replace("ROWS", "" + run * numbers.size())
                .replace("NUMBERS", number)
                .replace("ALL", all));
    for (String calendar : List.of("datetime", "int96")) {
      spark.conf().set("spark.sql.parquet." + calendar + "RebaseModeInWrite", "CORRECTED");
    }
    spark.conf().set("spark.sql.files.maxRecordsPerFile", run * perFile);
    String read = table.store(facts, key, folder);
    spark.conf().unset("spark.sql.files.maxRecordsPerFile");
    spark.sql("SELECT * FROM " + read).createOrReplaceTempView("facts");
    parquet(values, "keys", folder);
    parquet(spark.range(0, 7, 1, 1).selectExpr("int(id) AS g", "id % 4 AS kind"), "kinds", folder);
  }

  private static void parquet(Dataset<Row> rows, String name, Path folder) {
    String path = folder.resolve(name).toString();
    rows.write().mode("overwrite").parquet(path);
    rows.sparkSession().read().schema(rows.schema()).parquet(path).createOrReplaceTempView(name);
  }
}
