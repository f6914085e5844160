package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Dedup and joins in SQL: by a hint, and by {@code spark.bloomfold.auto}. */
class DedupSqlTest {
  private static final String HINT = "/*+ BLOOMFOLD */";

  private final SparkSession spark = Shop.open(AutoQuery.session());

  DedupSqlTest() {
    DedupPlanTest.fetches(spark, 4000).createOrReplaceTempView("fetches");
    Shop.view(spark, "seen", 6000, "concat('https://example.org/', nullif(id * 3, 9)) AS url");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "Distinct | SELECT %s DISTINCT url, day FROM fetches",
        "Distinct | SELECT %s DISTINCT IF(fetched IS NULL, IF(day = 0, -0.0D, 0.0D), fetched) FROM"
            + " fetches",
        "Distinct | SELECT %s * FROM (SELECT *, row_number() OVER (PARTITION BY url ORDER BY body"
            + " DESC) n FROM fetches) WHERE n = 1 AND day = 0",
        "AntiJoin | SELECT %s * FROM fetches LEFT ANTI JOIN seen USING (url)",
        "AntiJoin | SELECT %s * FROM fetches f LEFT ANTI JOIN seen s ON IF(day = 0, NULL, f.url) ="
            + " s.url",
        "AntiJoin | SELECT %s * FROM fetches f LEFT ANTI JOIN seen s ON IF(day = 0, NULL, f.url)"
            + " <=> s.url",
        "NewRows  | SELECT %s * FROM (SELECT DISTINCT url FROM fetches) LEFT ANTI JOIN seen USING"
            + " (url)"
      })
  void aHintAndTheSettingEachGiveThePlainRows(String operator, String sql) {
    Dataset<Row> hinted = spark.sql(sql.formatted(HINT));
    Dataset<Row> plain = spark.sql(sql.formatted(""));
    Dedups.assertSame(hinted, plain);
    assertThat(Dedups.explain(plain)).doesNotContainIgnoringCase("bloomfold");

    Dataset<Row> automatic = AutoQuery.run(spark, sql.formatted("")).result();
    assertThat(Dedups.filtered(automatic)).isTrue();
    assertThat(List.of(hinted, automatic))
        .map(query -> Dedups.of(query).get(0).nodeName())
        .containsOnly("Bloomfold" + operator);
  }

  @ParameterizedTest
  @ValueSource(strings = {"id % 100", "IF(id % 10 = 0, id, NULL)"})
  void aPartitionsOwnRepeatsAreNotShuffled(String key, @TempDir Path folder) {
    spark
        .range(0, 400_000, 1, 4)
        .selectExpr(key + " AS k", "md5(string(id)) AS body")
        .write()
        .parquet(folder + "/rows");
    spark.read().parquet(folder + "/rows").createOrReplaceTempView("repeats");
    AutoQuery query =
        AutoQuery.run(
            spark,
            "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY body) n FROM repeats) WHERE n = 1");
    assertThat(AutoQuery.usedAFilter(query.result())).isTrue();
    query.shufflesLessThan(2);
  }

  /** With so many cores a task has little memory, and sorts what it compares. */
  @ParameterizedTest
  @ValueSource(ints = {30_000, 150_000})
  void suspectsThatDoNotFitAreSorted(int keys) {
    Map<String, String> settings = new HashMap<>(AutoQuery.EXTENSION);
    settings.put("spark.master", "local[2]");
    settings.put("spark.executor.cores", "1000");
    SparkSession small = AutoQuery.forSmallTables(TestSpark.with(settings));
    Shop.view(
        small, "repeats", 200_000, "string(id % " + keys + ") AS k", "hash(id) AS rank", "id");
    AutoQuery query =
        AutoQuery.run(
            small,
            "SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY k ORDER BY rank, id) n FROM repeats) WHERE n = 1");
    assertThat(AutoQuery.usedAFilter(query.result())).isTrue();
  }

  @Test
  void theSettingAppliesToDropDuplicates() {
    Dataset<Row> plain = spark.table("fetches").dropDuplicates("url");
    int distinct = plain.collectAsList().size();
    spark.conf().set(AutoQuery.AUTO, true);
    Dataset<Row> unique = spark.table("fetches").dropDuplicates("url");

    assertThat(unique.collectAsList()).hasSize(distinct);
    assertThat(unique.schema()).isEqualTo(plain.schema());
    assertThat(Dedups.filtered(unique)).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "a second scan | SELECT DISTINCT s_note FROM sales WHERE s_amount = 3",
        "may differ    | SELECT DISTINCT s_note FROM sales WHERE rand(1) < 0.9",
        "a trial       | SELECT DISTINCT s_amount FROM sales",
        "broadcasts    | SELECT * FROM sales LEFT ANTI JOIN range(5) ON s_order = id"
      })
  void theSettingLeavesToSparkWhatWouldNotPay(String reason, String sql) {
    spark.conf().set(AutoQuery.BROADCAST_BYTES, 100);
    String log =
        Logged.during(
            () -> assertThat(Dedups.filtered(AutoQuery.run(spark, sql).result())).isFalse());

    assertThat(log).contains(reason);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT url, count(*) FROM fetches GROUP BY url",
        "SELECT body, first(fetched) IGNORE NULLS FROM fetches GROUP BY body",
        "SELECT * FROM (SELECT url, row_number() OVER (PARTITION BY url ORDER BY body) n FROM"
            + " fetches) WHERE n = 2",
        "SELECT * FROM fetches WHERE url NOT IN (SELECT url FROM seen WHERE url > '')",
        "SELECT * FROM fetches f LEFT ANTI JOIN seen s ON f.url = s.url AND length(s.url) >"
            + " f.fetched"
      })
  void whatOnlyLooksLikeADedupIsLeftAlone(String sql) {
    assertThat(Dedups.of(AutoQuery.run(spark, sql).result())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "parquet"})
  void aHintLeavesTheOrderOfJoinsToSpark(String v1Sources) {
    spark.conf().set("spark.sql.sources.useV1SourceList", v1Sources);
    String sql =
        "SELECT %s s_amount FROM customers, sales, orders WHERE s_order = o_id AND o_customer ="
            + " c_id AND c_city = 1";
    Dataset<Row> hinted = Shop.open(spark).sql(sql.formatted(HINT)).where("s_amount > 3");
    Dataset<Row> plain = spark.sql(sql.formatted("")).where("s_amount > 3");

    assertThat(hinted.queryExecution().optimizedPlan().canonicalized().toString())
        .isEqualTo(plain.queryExecution().optimizedPlan().canonicalized().toString());
    assertThat(hinted.collectAsList()).containsExactlyInAnyOrderElementsOf(plain.collectAsList());
    assertThat(AutoQuery.usedAFilter(hinted)).as(() -> Dedups.explain(hinted)).isTrue();
    assertThat(AutoQuery.usedAFilter(plain)).isFalse();
  }

  @Test
  void theHintTakesNoArgument() {
    assertThatThrownBy(() -> spark.table("fetches").distinct().hint("bloomfold", false).count())
        .hasMessageContaining("takes no argument, but got false");
  }

  @Test
  void aHintFiltersAJoinWithoutTheSetting() {
    spark.conf().unset(AutoQuery.AUTO + ".minScanBytes");
    String sql = "SELECT %s * FROM sales JOIN orders ON s_order = o_id WHERE o_kind = 1";
    Dataset<Row> hinted = spark.sql(sql.formatted(HINT));

    assertThat(AutoQuery.sorted(hinted.collectAsList()))
        .isEqualTo(AutoQuery.sorted(spark.sql(sql.formatted("")).collectAsList()));
    assertThat(AutoQuery.sum(AutoQuery.named(hinted, "BloomfoldProbe"), "numOutputRows"))
        .isBetween(400L, 1000L);
    Dataset<Row> broadcast = spark.sql(sql.formatted("/*+ BLOOMFOLD, BROADCAST(sales) */"));
    assertThat(Dedups.explain(broadcast)).contains("BroadcastHashJoin");
  }
}
