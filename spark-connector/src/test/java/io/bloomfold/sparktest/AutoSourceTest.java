package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.spark.BloomJoin;
import io.bloomfold.spark.JoinOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Automatic filters on stored tables: what they skip, and what of Spark's own plan they keep. */
class AutoSourceTest {
  private static final String JOIN = "SELECT * FROM sales JOIN orders ON s_order = o_id WHERE ";

  private final SparkSession spark = Shop.open(AutoQuery.session());

  @TempDir private Path folder;

  private AutoQuery run(String sql) {
    return AutoQuery.run(spark, sql);
  }

  private void store(String view, UnaryOperator<DataFrameWriter<Row>> layout) {
    String path = folder.resolve(view).toString();
    layout.apply(spark.table(view).write()).parquet(path);
    spark.read().parquet(path).createOrReplaceTempView(view);
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "v2", "cache"})
  void anySourceIsFiltered(String source) {
    spark.conf().set("spark.sql.sources.useV1SourceList", source.equals("v2") ? "" : source);
    String format = Set.of("v2", "cache").contains(source) ? "parquet" : source;
    for (String view : List.of("sales", "orders")) {
      String path = folder.resolve(view).toString();
      spark.table(view).write().format(format).save(path);
      Dataset<Row> read = spark.read().format(format).load(path);
      (source.equals("cache") ? read.cache() : read).createOrReplaceTempView(view);
    }
    run(JOIN + "o_customer = 1").filters("s_order").shufflesLessThan(0.1);
    spark.catalog().clearCache();
  }

  @Test
  void aLargeFilterIsProbedInBatchesWithTheSameAnswers() {
    Shop.view(spark, "few", 620_000, "xxhash64(id * 9) AS a");
    Shop.view(
        spark, "many", 2_000_000, "IF(id % 11 = 0, NULL, xxhash64(id)) AS b", "id % 3 AS kind");
    store("many", writer -> writer);

    AutoQuery query =
        run("SELECT count(*), bit_xor(b) FROM many JOIN few ON a = b WHERE kind + 1 != 2")
            .filters("b");
    assertThat(query.toString()).contains("BloomfoldLookahead");
  }

  @Test
  void partitionsWithoutAKeyAreNeverOpened() {
    Shop.view(spark, "days", 4000, "id", "int(id % 8) AS day");
    store("days", writer -> writer.partitionBy("day"));
    Shop.view(spark, "holidays", 2, "id * 5 AS holiday");
    AutoQuery query = run("SELECT * FROM days JOIN holidays ON day = holiday");
    assertThat(AutoQuery.sum(AutoQuery.named(query.plain(), "Scan"), "numFiles")).isEqualTo(16);
    assertThat(AutoQuery.sum(AutoQuery.named(query.result(), "Scan"), "numFiles")).isEqualTo(4);
    assertThat(AutoQuery.sum(query.probes(), "skippedFiles")).isEqualTo(12);
  }

  @ParameterizedTest
  @ValueSource(strings = {"id + 100", "id % 3 * 400", "format_string('%05d', id + 100)"})
  void rowGroupsOutsideTheKeysAreSkipped(String key) {
    Shop.view(
        spark,
        "sorted",
        40_000,
        key.startsWith("format") ? "format_string('%05d', id) AS k" : "int(id) AS k");
    store("sorted", writer -> writer.option("maxRecordsPerFile", 5000));
    Shop.view(spark, "wanted", 100, key + " AS w");
    AutoQuery query = run("SELECT * FROM sorted JOIN wanted ON k = w");
    assertThat(AutoQuery.sum(AutoQuery.named(query.result(), "Scan"), "numOutputRows"))
        .isEqualTo(5000);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "N",
        "format_string('https://example.org/%07d', N)",
        "date_add(DATE '1950-01-01', int(N))",
        "timestamp_seconds(N * 600)"
      })
  void soAreThoseBetweenTheKeysRanges(String key) {
    spark.conf().set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
    Shop.view(spark, "sorted", 100_000, key.replace("N", "id") + " AS k");
    store("sorted", writer -> writer.option("maxRecordsPerFile", 2000));
    // Ten ranges of 300 keys, in no order, and one key by itself.
    String number = "IF(id = 7, 5555, id % 10 * 10000 + 100 + pmod(hash(id), 300))";
    Shop.view(spark, "wanted", 6000, key.replace("N", number) + " AS w");
    AutoQuery query = run("SELECT count(*) FROM sorted JOIN wanted ON k = w");
    assertThat(AutoQuery.sum(AutoQuery.named(query.result(), "Scan"), "numOutputRows"))
        .isEqualTo(11 * 2000);
  }

  @ParameterizedTest
  @CsvSource({
    "o_kind < 9, true",
    "o_id + o_kind < 900 OR o_id + o_kind = 4000, true",
    "o_customer = 1, false",
    "o_kind < 9 AND s_amount = 5, false"
  })
  void rangesAloneDoNotMakeParquetSearchItsDictionaries(String condition, boolean spared) {
    AutoQuery query = run(JOIN + condition);
    FileSourceScanExec sales = (FileSourceScanExec) query.probes().get(0).collectLeaves().head();
    assertThat(sales.dataFilters().mkString()).containsPattern("s_order#\\d+L >?= ");
    assertThat(sales.relation().options().contains("parquet.filter.dictionary.enabled"))
        .isEqualTo(spared);
  }

  @Test
  void dynamicPartitionPruningStillPrunes() {
    Shop.view(spark, "days", 40_000, "id % 5000 AS d_order", "int(id % 8) AS day");
    store("days", writer -> writer.partitionBy("day"));
    Shop.view(spark, "calendar", 8, "int(id) AS c_day", "id % 4 AS kind");
    AutoQuery query =
        run("SELECT /*+ BROADCAST(calendar) */ * FROM days JOIN calendar ON day = c_day JOIN orders"
                + " ON d_order = o_id WHERE kind = 1 AND o_customer = 1")
            .filters("d_order");
    assertThat(AutoQuery.named(query.result(), "SubqueryBroadcast")).isNotEmpty();
    assertThat(AutoQuery.sum(AutoQuery.named(query.result(), "Scan"), "numFiles")).isEqualTo(4 + 2);
  }

  @Test
  void aBroadcastThatPrunesPartitionsMayHoldAJoinItself() {
    Shop.view(spark, "days", 4000, "id", "int(id % 8) AS day");
    store("days", writer -> writer.partitionBy("day"));
    AutoQuery query =
        run(
            """
            SELECT /*+ BROADCAST(d) */ * FROM days JOIN (
              SELECT /*+ BROADCAST(customers) */ int(o_id) AS k
              FROM orders JOIN customers ON o_customer = c_id WHERE c_city = 1) d ON day = k\
            """);
    assertThat(AutoQuery.named(query.result(), "SubqueryBroadcast")).isNotEmpty();
  }

  @Test
  void aCatalogTableIsPrunedByKeysThatAMetastoreCouldNotQuote() {
    String name = "concat(id % 8, chr(39), chr(34))";
    Shop.view(spark, "days", 4000, "id", name + " AS day");
    spark
        .table("days")
        .write()
        .partitionBy("day")
        .option("path", folder + "/days")
        .saveAsTable("listed");
    try {
      Shop.view(spark, "holidays", 2, name + " AS holiday");
      AutoQuery query = run("SELECT * FROM listed JOIN holidays ON day = holiday");
      assertThat(AutoQuery.sum(AutoQuery.named(query.result(), "Scan"), "numFiles")).isEqualTo(4);
    } finally {
      spark.sql("DROP TABLE listed");
    }
  }

  @Test
  void aCacheIsASourceWhileItIsFilledUnlessItsRowsCouldChange() {
    spark.conf().set(AutoQuery.AUTO, true);
    Dataset<Row> few = spark.table("orders").where("o_kind = 1");
    for (Dataset<Row> side : List.of(few, few.sample(1.0))) {
      Dataset<Row> joined =
          spark.table("sales").join(side.cache(), functions.expr("s_order = o_id"));
      assertThat(joined.collectAsList()).hasSize(400);
      assertThat(AutoQuery.named(joined, "BloomfoldProbe")).hasSize(side == few ? 1 : 0);
      spark.catalog().clearCache();
    }
  }

  @Test
  void equalExchangesStillRunOnce() {
    AutoQuery query =
        run("""
        WITH totals AS (SELECT o_customer AS k, sum(s_amount) AS total
                        FROM sales JOIN orders ON s_order = o_id WHERE o_kind = 1 GROUP BY 1)
        SELECT * FROM totals WHERE total > (SELECT avg(total) FROM totals)
        UNION ALL SELECT * FROM totals WHERE total < 4000\
        """)
            .filters("s_order");
    assertThat(AutoQuery.named(query.result(), "Scan"))
        .hasSameSizeAs(AutoQuery.named(query.plain(), "Scan"));
  }

  /** Spark sends no event for a finished stage that it reuses, here for the later subquery. */
  @Test
  @Timeout(60)
  void aSourceThatIsReusedAfterItHasFinishedStillGivesItsFilter() {
    String total =
        "SELECT %s(s_amount) FROM sales JOIN orders ON s_order = o_id JOIN customers ON o_customer"
            + " = c_id WHERE c_city = 1";
    AutoQuery query =
        run(
            "SELECT s_order FROM ("
                + total.replace("%s(s_amount)", "s_order, sum(s_amount) AS total")
                + " GROUP BY 1) WHERE total > ("
                + total.formatted("max")
                + ")");
    assertThat(query.probed())
        .as(query::toString)
        .containsExactlyInAnyOrder("s_order", "o_customer");
    query.shufflesLessThan(0.2);
  }

  @Test
  void aSkewedJoinIsStillSplit() {
    spark.conf().set("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", 1000);
    spark.conf().set("spark.sql.adaptive.advisoryPartitionSizeInBytes", 1000);
    Shop.view(
        spark, "sales", 40_000, "IF(id % 2 = 0, 1, id % 5000) AS s_order", "hash(id) AS s_note");
    assertThat(run(JOIN + "o_customer = 1").filters("s_order").toString()).contains("skew=true");
  }

  @Test
  void aBucketedJoinGetsNoShuffleFromEitherKindOfFilter() {
    for (List<String> table : List.of(List.of("sales", "s_order"), List.of("orders", "o_id"))) {
      spark
          .table(table.get(0))
          .write()
          .bucketBy(3, table.get(1))
          .option("path", folder + "/" + table.get(0))
          .saveAsTable("b_" + table.get(0));
    }
    try {
      assertThat(
              run("SELECT * FROM b_sales JOIN b_orders ON s_order = o_id WHERE o_customer = 1")
                  .work()
                  .shuffledBytes)
          .hasValue(0);
      spark.conf().set(AutoQuery.AUTO, false);
      Dataset<Row> few = spark.table("b_orders").where("o_customer = 1");
      for (String type : List.of("inner", "left")) {
        for (JoinOptions options :
            List.of(JoinOptions.defaults(), JoinOptions.defaults().forced())) {
          BloomJoin join =
              BloomJoin.plan(
                  spark.table("b_sales"), few, functions.expr("s_order = o_id"), type, options);
          assertThat(TestSpark.Work.of(spark, () -> join.result().collectAsList()).shuffledBytes)
              .hasValue(0);
        }
      }
    } finally {
      spark.sql("DROP TABLE b_sales");
      spark.sql("DROP TABLE b_orders");
    }
  }

  @Test
  void aWriteIsFilteredAndStillSortsItsPartitions() {
    spark.conf().set(AutoQuery.AUTO, true);
    Dataset<Row> joined = spark.sql(JOIN + "o_customer IN (1, 2)");
    String path = folder.resolve("out").toString();
    TestSpark.Work work =
        TestSpark.Work.of(spark, () -> joined.write().partitionBy("o_customer").parquet(path));
    assertThat(spark.read().parquet(path).count()).isEqualTo(160);
    assertThat(work.shuffledBytes.get()).isBetween(1L, 20_000L);
  }
}
