package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Iceberg and Delta tables whose own pushdown would fail a join, or lose its rows. */
@Tag("lakehouse")
class LakehouseTest {
  private final SparkSession spark = Tables.session();

  @TempDir private Path folder;

  private long count(String sql) {
    return AutoQuery.run(spark, sql).result().collectAsList().size();
  }

  private void assertProbed(String sql, int rows) {
    AutoQuery query = AutoQuery.run(spark, sql);
    assertThat(query.result().collectAsList()).hasSize(rows);
    assertThat(query.probed()).containsExactly("k");
  }

  @Test
  void eachLevelOfARecursionReadsTheWholeTable() {
    spark.sql(
        "CREATE TABLE ice.db.tree USING iceberg PARTITIONED BY (bucket(8, parent)) AS SELECT id, id"
            + " DIV 3 AS parent FROM range(1, 4000)");

    assertThat(
            count(
                """
                WITH RECURSIVE below(id) AS (
                  SELECT 30L UNION ALL SELECT t.id FROM ice.db.tree t JOIN below b ON t.parent = b.id)
                SELECT * FROM below\
                """))
        .isEqualTo(121);
  }

  @Test
  void aUuidIsJoinedToStringsThatAreNone() {
    spark.sql("CREATE TABLE ice.db.devices (id bigint) USING iceberg");
    TableKind.partitionByUuid(spark, "ice.db.devices");
    String device = "concat('00000000-0000-0000-0000-00000000000', id % 5)";
    spark.sql("INSERT INTO ice.db.devices SELECT id, " + device + " FROM range(3000)");
    Shop.view(spark, "keys", 2, "IF(id = 0, 'unknown', " + device + ") AS w");

    assertProbed("SELECT id FROM ice.db.devices JOIN keys ON k = w", 600);
  }

  @ParameterizedTest
  @CsvSource({"renamed, k TO day", "swapped, k TO day; other TO k"})
  void anOldSnapshotIsReadByItsOwnColumnNames(String name, String changes) {
    String table = "ice.db." + name;
    spark.sql(
        "CREATE TABLE %s (k int NOT NULL, other int NOT NULL) USING iceberg PARTITIONED BY (bucket(4, k), bucket(4, other))"
            .formatted(table));
    spark.sql("INSERT INTO " + table + " SELECT id % 10, id % 10 + 20 FROM range(4000)");
    long old = spark.sql("SELECT snapshot_id FROM " + table + ".snapshots").first().getLong(0);
    for (String change : changes.split("; ")) {
      spark.sql("ALTER TABLE " + table + " RENAME COLUMN " + change);
    }
    Shop.view(spark, "keys", 1, "int(id) AS w");

    assertProbed("SELECT k FROM " + table + " VERSION AS OF " + old + " JOIN keys ON k = w", 400);
  }

  @ParameterizedTest
  @CsvSource({
    "deleted, DELETE FROM %s WHERE k IN (SELECT w FROM keys WHERE c = 1)",
    "updated, UPDATE %s SET id = -1 WHERE k IN (SELECT w FROM keys WHERE c = 1)"
  })
  void theTargetOfAMergeOnReadStatementIsOnlyProbed(String name, String statement) {
    String table = "ice.db." + name;
    spark.sql(
        """
        CREATE TABLE %s USING iceberg PARTITIONED BY (bucket(3, k))
        TBLPROPERTIES ('write.update.mode' = 'merge-on-read', 'write.delete.mode' = 'merge-on-read')
        AS SELECT id, int(id %% 60) AS k FROM range(1200)\
        """
            .formatted(table));
    Shop.view(spark, "keys", 9, "int(id * 7) AS w", "id % 3 AS c");
    spark.conf().set(AutoQuery.AUTO, true);

    spark.sql(statement.formatted(table));

    assertThat(spark.table(table).where("id >= 0").count()).isEqualTo(1140);
  }

  /** The subquery that finds the files reuses a finished stage, which Spark's plan never names. */
  @Test
  @Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aCopyOnWriteStatementWithASubqueryInsideAnOrEnds() {
    spark.sql("CREATE TABLE ice.db.either USING iceberg AS SELECT id FROM range(4000)");
    spark.sql("CREATE TABLE ice.db.some USING iceberg AS SELECT id * 83 AS id FROM range(40)");
    spark.conf().set(AutoQuery.AUTO, true);
    String delete = "DELETE FROM ice.db.either WHERE id IN (SELECT id FROM ice.db.some) OR id = 17";
    assertThat(TestSpark.Work.of(spark, () -> spark.sql(delete)).tasks).hasValueLessThan(40);
    assertThat(spark.table("ice.db.either").count()).isEqualTo(3959);
  }

  @Test
  void aWidenedDecimalOfDeltaIsOnlyProbed() {
    String table = "delta.`" + folder + "`";
    spark.sql(
        "CREATE TABLE %s USING delta TBLPROPERTIES ('delta.enableTypeWidening' = true) AS SELECT CAST(id AS decimal(9,2)) AS k FROM range(4000)"
            .formatted(table));
    spark.sql("ALTER TABLE " + table + " ALTER COLUMN k TYPE decimal(18,2)");
    Shop.view(spark, "keys", 41, "CAST(IF(id < 40, id, 30000000) AS decimal(18,2)) AS w");

    assertProbed("SELECT k FROM " + table + " JOIN keys ON k = w", 40);
  }

  @ParameterizedTest
  @ValueSource(strings = {"iceberg", "delta"})
  void theProbeCountsTheFilesThatItsScanSkips(String format) {
    String table = format.equals("delta") ? "delta.`" + folder + "`" : "ice.db.counted";
    spark.sql(
        "CREATE TABLE %s USING %s PARTITIONED BY (k) AS SELECT id, id %% 8 AS k FROM range(0, 4000, 1, 1)"
            .formatted(table, format));
    Shop.view(spark, "keys", 3, "id AS w");
    AutoQuery query = AutoQuery.run(spark, "SELECT * FROM " + table + " JOIN keys ON k = w");
    assertThat(AutoQuery.sum(query.probes(), "skippedFiles")).isEqualTo(5);
  }

  /** Delta reads its statistics from the log, which the plain query has already done. */
  @Test
  void aQueryGoesOnWhenItsTableFailsOnTheBounds() throws IOException {
    String table = "delta.`" + folder + "`";
    spark.sql("CREATE TABLE " + table + " USING delta AS SELECT id AS k FROM range(4000)");
    Shop.view(spark, "keys", 5, "id AS w");
    spark.conf().set(AutoQuery.AUTO, true);
    spark.conf().set("spark.bloomfold.fallback", true);
    Dataset<Row> joined = spark.sql("SELECT k FROM " + table + " JOIN keys ON k = w");
    joined.queryExecution().executedPlan();
    spark.catalog().clearCache();
    JavaSparkContext.fromSparkContext(spark.sparkContext())
        .getPersistentRDDs()
        .values()
        .forEach(rdd -> rdd.unpersist(true));
    RecomputeTest.loseShuffles();
    Files.move(folder.resolve("_delta_log"), folder.resolve("_moved"));

    assertThat(Logged.during(() -> assertThat(joined.collectAsList()).hasSize(5)))
        .contains("failed at handing keys to a scan");
  }
}
