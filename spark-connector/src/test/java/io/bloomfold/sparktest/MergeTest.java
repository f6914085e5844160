package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A statement that changes a table shuffles few of its rows, and does all else as stock Spark. */
@Tag("lakehouse")
class MergeTest {
  private static final int ROWS = 20_000;
  private static final AtomicReference<Runnable> INTRUDER = new AtomicReference<>();

  private final SparkSession spark = Tables.session();
  @TempDir private Path folder;

  /** Half of the batch is new. */
  private void randomKeys(MergeSource source) {
    Statement.inputs(spark, ROWS, "md5(string(id))", "id * 400", folder);
    source.create(spark, folder);
  }

  @ParameterizedTest
  @EnumSource
  void anUpsertShufflesOnlyTheRowsThatMayMatch(MergeTarget mode) {
    randomKeys(MergeSource.ROW_NUMBER);
    Statement.Twins upsert = Statement.compare(spark, mode, Statement.UPSERT, folder);
    assertThat(upsert.shuffleLessThan(0.1).ours().error()).isEqualTo("no error");
  }

  /** Iceberg's own shuffle of the rows that a DELETE or an UPDATE copies is half of the whole. */
  @ParameterizedTest
  @CsvSource({
    "DELTA_COPY_ON_WRITE, 0.1, MERGE INTO TARGET t USING source s ON t.k = s.k WHEN NOT MATCHED THEN"
        + " INSERT *",
    "ICEBERG_COPY_ON_WRITE, 0.1, MERGE INTO TARGET t USING source s ON t.k = s.k WHEN NOT MATCHED"
        + " THEN INSERT *",
    "ICEBERG_COPY_ON_WRITE, 0.4, DELETE FROM TARGET WHERE k IN (SELECT k FROM source)",
    "ICEBERG_COPY_ON_WRITE, 0.4, UPDATE TARGET SET p = 7 WHERE k IN (SELECT k FROM source)",
    "ICEBERG_MERGE_ON_READ, 0.1, DELETE FROM TARGET WHERE k IN (SELECT k FROM source)",
    "ICEBERG_MERGE_ON_READ, 0.1, UPDATE TARGET SET p = 7 WHERE k IN (SELECT k FROM source)"
  })
  void soDoTheOtherStatements(MergeTarget mode, double share, String sql) {
    randomKeys(MergeSource.DROP_DUPLICATES);
    assertThat(Statement.compare(spark, mode, sql, folder).shuffleLessThan(share).ours().error())
        .isEqualTo("no error");
  }

  @ParameterizedTest
  @EnumSource
  void aTargetRowThatMatchesTwiceIsStillAnError(MergeTarget mode) {
    randomKeys(MergeSource.STORED);
    String sql = Statement.UPSERT.replace("source", "batch");
    assertThat(Statement.compare(spark, mode, sql, folder).shuffleLessThan(0.1).ours().error())
        .containsPattern("MERGE_CARDINALITY_VIOLATION|MULTIPLE_SOURCE_ROW_MATCHING");
  }

  @ParameterizedTest
  @EnumSource
  void aConcurrentWriteOfAKeyThatTheFilterLacksIsStillAConflict(MergeTarget mode) {
    randomKeys(MergeSource.STORED);
    UDF1<String, String> intrude =
        text -> {
          CompletableFuture.runAsync(INTRUDER.getAndSet(() -> {}), job -> new Thread(job).start())
              .join();
          return text;
        };
    spark.udf().register("intrude", intrude, DataTypes.StringType);
    String sql = Statement.UPSERT.replace("source", "(SELECT id, k, p, intrude(v) v FROM source)");
    Statement.Twins upsert =
        Statement.compare(
            spark,
            mode,
            "",
            folder,
            table -> {
              INTRUDER.set(() -> spark.sql("INSERT INTO " + table + " VALUES (-1, '~', 0, '')"));
              spark.sql(sql.replace("TARGET", table));
            });
    assertThat(upsert.shuffleLessThan(0.1).ours().error())
        .containsPattern("ValidationException|ConcurrentAppend");
  }

  /** Spark turns adaptive execution off in the session of a stream that keeps a state. */
  @ParameterizedTest
  @CsvSource({"ICEBERG_COPY_ON_WRITE", "DELTA_DELETION_VECTORS"})
  void aMergeInAStreamIsFiltered(MergeTarget mode) {
    Statement.inputs(spark, 150_000, "md5(string(id))", "id * 3000", folder);
    Statement.Twins upsert = Statement.compare(spark, mode, "", folder, this::stream);
    assertThat(upsert.shuffleLessThan(0.1).ours().error()).isEqualTo("no error");
  }

  private void stream(String table) {
    VoidFunction2<Dataset<Row>, Long> upsert =
        (batch, number) -> {
          batch.createOrReplaceTempView("source");
          batch.sparkSession().sql(Statement.UPSERT.replace("TARGET", table));
        };
    try {
      spark
          .readStream()
          .schema(spark.table("batch").schema())
          .parquet(folder.resolve("batch").toString())
          .dropDuplicates("k")
          .writeStream()
          .option("checkpointLocation", folder.resolve("checkpoint-" + table).toString())
          .trigger(Trigger.AvailableNow())
          .foreachBatch(upsert)
          .start()
          .awaitTermination();
    } catch (StreamingQueryException | TimeoutException e) {
      throw new IllegalStateException(e);
    }
  }

  @ParameterizedTest
  @CsvSource({"DELTA_DELETION_VECTORS, id", "DELTA_COPY_ON_WRITE, 'lpad(id, 9, 0)'"})
  void aMergeOfTenNarrowRangesReadsAFifthOfAClusteredTarget(MergeTarget mode, String key) {
    Statement.inputs(spark, 160_000, key, "id DIV 10 * 16000 + id % 10", folder);
    MergeSource.STORED.create(spark, folder);
    spark.conf().set("spark.sql.files.maxRecordsPerFile", 1000);
    Statement.Twins upsert = Statement.compare(spark, mode, Statement.UPSERT, folder);
    assertThat(scanned(upsert.ours())).isLessThan(160_000 / 5);
    assertThat(scanned(upsert.stock())).isGreaterThan(160_000);
  }

  private static long scanned(Statement statement) {
    return AutoQuery.sum(
        statement.plans().stream()
            .flatMap(AutoQuery::nodes)
            .filter(node -> node.nodeName().matches("Scan parquet .*target.*"))
            .distinct()
            .toList(),
        "numOutputRows");
  }
}
