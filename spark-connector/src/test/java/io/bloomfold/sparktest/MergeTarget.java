package io.bloomfold.sparktest;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A mode of Iceberg or Delta, and all that a statement leaves to see in such a table. */
enum MergeTarget {
  ICEBERG_MERGE_ON_READ(
      "'format-version' = 3, 'write.merge.mode' = 'merge-on-read',"
          + " 'write.update.mode' = 'merge-on-read', 'write.delete.mode' = 'merge-on-read'"),
  ICEBERG_COPY_ON_WRITE("'format-version' = 3"),
  DELTA_DELETION_VECTORS(
      "'delta.enableDeletionVectors' = true, 'delta.enableChangeDataFeed' = true,"
          + " 'delta.enableRowTracking' = true"),
  DELTA_COPY_ON_WRITE("'delta.enableChangeDataFeed' = true, 'delta.enableRowTracking' = true");

  private static final AtomicInteger TABLES = new AtomicInteger();

  /** The counts that depend on how new rows are dealt out to files, and the times. */
  private static final String NOT_COMPARED =
      "(?i).*(time|bytes|size|-id|version|engine|app|manifests|filesAdded).*|(added|total)-data-files";

  private final String properties;

  MergeTarget(String properties) {
    this.properties = properties;
  }

  boolean isDelta() {
    return name().startsWith("DELTA");
  }

  /** Stores the view "before", whose column id is unique, and returns the table's name. */
  String create(SparkSession spark, String layout, Path folder) {
    String name = (isDelta() ? "target" : "ice.db.target") + TABLES.incrementAndGet();
    String format = isDelta() ? "delta LOCATION '" + folder.resolve(name) + "'" : "iceberg";
    spark.sql(
        "CREATE TABLE %s USING %s %s TBLPROPERTIES (%s) AS SELECT * FROM before"
            .formatted(name, format, layout, properties));
    return name;
  }

  /** Returns each row's column id, with its id in the table's lineage. */
  Set<Row> rowIds(SparkSession spark, String table) {
    String query =
        "SELECT id, %s FROM %s".formatted(isDelta() ? "_metadata.row_id" : "_row_id", table);
    return new HashSet<>(spark.sql(query).collectAsList());
  }

  /** Describes the rows and their lineage, the last commit's counts, and the change feed. */
  List<String> describe(SparkSession spark, String table, Set<Row> oldIds) {
    String version = isDelta() ? "_metadata.row_commit_version" : "_last_updated_sequence_number";
    List<String> facts = new ArrayList<>(lines(spark, "SELECT *, " + version + " FROM " + table));
    // A row whose key is null matches nothing, so an insert can give its id a second row.
    rowIds(spark, table).stream()
        .map(row -> row.get(0) + " kept its id: " + oldIds.contains(row))
        .sorted()
        .forEach(facts::add);
    Map<String, String> counts =
        spark
            .sql(
                isDelta()
                    ? "DESCRIBE HISTORY " + table + " LIMIT 1"
                    : "SELECT * FROM " + table + ".snapshots ORDER BY committed_at DESC")
            .select(isDelta() ? "operationMetrics" : "summary")
            .first()
            .getJavaMap(0);
    new TreeMap<>(counts)
        .entrySet().stream()
            .filter(count -> !count.getKey().matches(NOT_COMPARED))
            .forEach(count -> facts.add(count.toString()));
    if (isDelta()) {
      facts.addAll(
          AutoQuery.sorted(
              spark
                  .sql("SELECT * FROM table_changes('" + table + "', 0)")
                  .where("_commit_version > 0")
                  .drop("_commit_timestamp")
                  .collectAsList()));
    }
    return facts;
  }

  private static List<String> lines(SparkSession spark, String sql) {
    return AutoQuery.sorted(spark.sql(sql).collectAsList());
  }
}
