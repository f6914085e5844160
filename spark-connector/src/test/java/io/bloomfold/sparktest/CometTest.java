package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.spark.BloomJoin;
import io.bloomfold.spark.BloomfoldExtensions;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Filters beside DataFusion Comet. {@code ci/comet} runs this. */
@Tag("comet")
class CometTest {
  private static final String JOIN =
      "SELECT s_amount, sum(s_note) FROM sales JOIN orders ON s_order = o_id WHERE o_kind = 1 GROUP BY 1";

  private static AutoQuery run(SparkSession spark, String sql) {
    AutoQuery query = AutoQuery.run(spark, sql);
    spark.conf().set(AutoQuery.AUTO, false);
    spark.conf().set("spark.comet.enabled", false);
    assertThat(AutoQuery.sorted(query.result().collectAsList()))
        .isEqualTo(AutoQuery.sorted(spark.sql(sql).collectAsList()));
    spark.conf().set("spark.comet.enabled", true);
    return query;
  }

  /** Returns the operators that run in the JVM, without those that only hold others. */
  private static List<String> inTheJvm(Dataset<Row> query) {
    return AutoQuery.nodes(query.queryExecution().executedPlan())
        .map(SparkPlan::nodeName)
        .filter(
            name ->
                !name.matches(
                    "(?!CometColumnarExchange)Comet.*|.*(Stage|Subquery|Read)|Reused.*|BloomfoldProbe"))
        .map(name -> name.replaceAll("\\d", ""))
        .sorted()
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        JOIN,
        "SELECT /*+ BROADCAST(customers) */ s_note, c_city FROM sales JOIN orders ON s_order = o_id"
            + " JOIN customers ON o_customer = c_id WHERE c_city = 2",
        "SELECT * FROM sales SEMI JOIN (SELECT * FROM orders WHERE o_kind = 9) ON s_amount = o_id",
        "SELECT * FROM sales JOIN orders ON s_order = o_id AND s_amount = o_kind WHERE o_customer < 9",
        "SELECT * FROM (SELECT s_order, avg(s_note) FROM sales GROUP BY 1, s_amount)"
            + " RIGHT JOIN (SELECT * FROM orders WHERE o_kind = 4) ON s_order = o_id",
        "SELECT * FROM sales WHERE s_order IN (SELECT o_customer FROM orders GROUP BY 1 HAVING min(o_id) < 9)"
      })
  void aProbeIsNativeAndSoIsAllThatCometRunsAlone(String sql) {
    AutoQuery query = run(Shop.open(Tables.session()), sql);
    assertThat(query.probes()).as(query::toString).isNotEmpty();
    query.shufflesLessThan(0.5);
    assertThat(inTheJvm(query.result())).as(query::toString).isSubsetOf(inTheJvm(query.plain()));
    assertThat(inTheJvm(query.result()))
        .doesNotContain("Filter", "Exchange", "CometColumnarExchange");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT DISTINCT s_note FROM sales",
        "SELECT /*+ BLOOMFOLD */ DISTINCT s_note FROM sales",
        "SELECT * FROM sales LEFT JOIN (SELECT * FROM orders WHERE o_kind = 1) ON s_order = o_id",
        "SELECT * FROM sales JOIN orders ON string(s_order) = string(o_id) WHERE o_kind = 1"
      })
  void whatHasNoNativeFormIsLeftToComet(String sql) {
    AutoQuery query = run(Shop.open(Tables.session()), sql);
    assertThat(AutoQuery.named(query.result(), "Bloomfold")).isEmpty();
    assertThat(inTheJvm(query.result())).doesNotContain("Filter", "HashAggregate", "SortMergeJoin");
  }

  /** Comet's shuffle replaces the byte that is not UTF-8, after a probe has seen it. */
  @Test
  void aStringThatCometChangesStillMatches(@TempDir Path folder) throws IOException {
    SparkSession spark = Tables.session();
    for (int lines : List.of(3, 20_000)) {
      Path file = folder.resolve("lines" + lines);
      Files.write(
          file,
          Stream.concat(Stream.of("caf\u00e9"), IntStream.range(1, lines).mapToObj(i -> "k" + i))
              .toList(),
          StandardCharsets.ISO_8859_1);
      spark.read().text(file.toString()).createOrReplaceTempView("lines" + lines);
    }
    String sql = "SELECT hex(value) FROM lines20000 JOIN lines3 USING (value)";
    assertThat(AutoQuery.run(spark, sql).result().collectAsList()).hasSize(3);
  }

  /** The JVM hashes the keys, and Comet the rows. */
  @ParameterizedTest
  @EnumSource(names = {"TINYINT", "SMALLINT", "INT", "BIGINT", "DATE", "TIMESTAMP"})
  void eachEdgeValueHashesAlike(KeyKind key, @TempDir Path folder) {
    SparkSession spark = Tables.session();
    spark.conf().set("spark.comet.enabled", false);
    spark.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED");
    spark.conf().set("spark.comet.scan.unsignedSmallIntSafetyCheck", false);
    spark.conf().set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
    key.values(spark).selectExpr("*", "i AS place").write().parquet(folder + "/values");

    spark.read().parquet(folder + "/values").createOrReplaceTempView("pool");
    spark.conf().set("spark.comet.enabled", true);
    for (String on : List.of("f.k = d.k", "f.k = d.k AND f.i = d.i")) {
      String sql = "SELECT f.i, d.i FROM pool f JOIN (SELECT * FROM pool WHERE place < %s) d ON %s";
      AutoQuery query = run(spark, sql.formatted(key.edges(), on));
      assertThat(query.probes()).as(query::toString).isNotEmpty();
      assertThat(inTheJvm(query.result())).as(query::toString).doesNotContain("Filter");
    }
  }

  @Test
  void theSqlTabShowsWhatANativeProbeSaved() {
    AutoQuery query = run(Shop.open(Tables.session()), JOIN);
    assertThat(AutoQuery.sum(query.probes(), "numInputRows")).isEqualTo(39_992);
    assertThat(AutoQuery.sum(query.probes(), "savedBytes")).isPositive();
  }

  @Test
  void soItDoesWhereCometCannotReadTheTable(@TempDir Path folder) {
    SparkSession spark = Shop.open(Tables.session());
    spark.table("sales").write().orc(folder + "/sales");
    spark.read().orc(folder + "/sales").createOrReplaceTempView("sales");
    assertThat(AutoQuery.sum(run(spark, JOIN).probes(), "numInputRows")).isEqualTo(39_992);
  }

  @Test
  void aSourceThatMayChangeGivesNoFilter() {
    SparkSession spark = Shop.open(Tables.session());
    Dataset<Row> orders = spark.table("orders");
    spark.createDataFrame(orders.javaRDD(), orders.schema()).createOrReplaceTempView("orders");
    assertThat(run(spark, JOIN).probes())
        .noneMatch(probe -> probe.toString().contains("] in [o_id"));
    spark.conf().set("spark.comet.enabled", false);
    AutoQuery.run(spark, JOIN).filters("s_order");
  }

  @Test
  void bloomJoinWorksWithNoExtension() {
    SparkSession spark = Shop.open(AutoQuery.forSmallTables(session("")));
    Dataset<Row> sales = spark.table("sales").withColumnRenamed("s_order", "o_id");
    Dataset<Row> orders = spark.table("orders").where("o_kind = 1");
    Dataset<Row> joined = BloomJoin.join(sales, orders, List.of("o_id"), "inner");
    assertThat(joined.collectAsList())
        .containsExactlyInAnyOrderElementsOf(sales.join(orders, "o_id").collectAsList());
    assertThat(AutoQuery.usedAFilter(joined)).isTrue();
    assertThat(inTheJvm(joined)).doesNotContain("Filter", "SortMergeJoin");
  }

  @Test
  void withCometsExtensionFirstQueriesAreLeftAlone() {
    String both =
        "org.apache.comet.CometSparkSessionExtensions," + BloomfoldExtensions.class.getName();
    SparkSession spark = Shop.open(AutoQuery.forSmallTables(session(both)));
    assertThat(Logged.during(() -> assertThat(run(spark, JOIN).probes()).isEmpty()))
        .containsOnlyOnce("comes before Comet's");
  }

  private static SparkSession session(String extensions) {
    Map<String, String> settings = Tables.settings();
    settings.put("spark.master", "local[2]");
    settings.compute(
        "spark.sql.extensions", (name, ours) -> extensions.isEmpty() ? null : extensions);
    return TestSpark.with(settings);
  }
}
