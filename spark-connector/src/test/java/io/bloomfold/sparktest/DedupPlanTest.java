package io.bloomfold.sparktest;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomfold.spark.Dedup;
import io.bloomfold.spark.sources.RepeatableRelation;
import io.bloomfold.sparktest.TestSpark.Work;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.TableScan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.LongAccumulator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A dedup is a node of a lazy plan. These sessions lack the extension. */
class DedupPlanTest {
  private static final List<String> URL = List.of("url");

  @TempDir private static Path folder;

  private final SparkSession spark = TestSpark.local();

  /** Fetches of pages, of which about a tenth repeat. */
  static Dataset<Row> fetches(SparkSession spark, int rows) {
    return DistinctTest.numbers(spark, rows)
        .selectExpr(
            "concat('https://example.org/', n) AS url",
            "IF(id % 11 = 0, NULL, pmod(hash(id), 1000) * 100000 + id) AS fetched",
            "concat('page ', id) AS body",
            "int(id % 2) AS day");
  }

  private Dataset<Row> stored(String format) {
    Path path = folder.resolve(format);
    if (!Files.exists(path)) {
      fetches(spark, 4000).write().format(format).partitionBy("day").save(path.toString());
    }
    return spark.read().format(format).load(path.toString());
  }

  private static void assertKeepsTheLatest(Dataset<Row> rows) {
    Dedups.assertSame(
        Dedup.distinct(rows, URL, col("fetched").desc(), col("body")),
        Dedups.firstBy(rows, "url", "fetched DESC, body"));
  }

  @Test
  void nothingRunsBeforeAnActionAndExplainShowsTheNode() {
    Dataset<Row> rows = stored("parquet");
    spark.conf().set(AutoQuery.BROADCAST_BYTES, -1);
    Work.assertNoJobs(
        spark,
        () -> {
          assertThat(Dedups.explain(Dedup.distinct(rows, "url")))
              .contains("BloomfoldDistinct key [url");
          assertThat(Dedups.explain(Dedup.newRows(rows, rows.where("day = 1"), "url")))
              .contains("BloomfoldNewRows key [url")
              .doesNotContain("Exchange");
        });
  }

  @Test
  void onePassReadsTheKeysAndOneTheRows() {
    Dataset<Row> latest = Dedup.distinct(stored("parquet"), URL, col("fetched").desc());
    long kept = latest.collectAsList().size();

    List<SparkPlan> scans = AutoQuery.named(latest, "Scan parquet");
    assertThat(scans)
        .map(scan -> ((FileSourceScanExec) scan).requiredSchema().fieldNames())
        .containsExactly(new String[] {"url", "fetched", "body"}, new String[] {"url", "fetched"});
    assertThat(AutoQuery.sum(scans, "numOutputRows")).isEqualTo(2 * 4000);
    assertThat(Dedups.metric(latest, "numInputRows")).isEqualTo(4000);
    assertThat(Dedups.metric(latest, "numOutputRows")).isEqualTo(kept).isLessThan(3800);
    assertThat(Dedups.metric(latest, "numComparedRows")).isBetween(4000 - kept, 900L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", ""})
  void laterPruningAndKeyFiltersReachTheScan(String v1Sources) {
    Dataset<Row> written = stored("parquet");
    spark.conf().set("spark.sql.sources.useV1SourceList", v1Sources);
    Dataset<Row> rows = stored("parquet");
    Column early = col("url").lt("https://example.org/5");
    Dataset<Row> latest =
        Dedup.distinct(rows, URL, col("fetched").desc()).where(early).select(rows.col("fetched"));

    Dedups.assertSame(
        latest, Dedups.firstBy(written, "url", "fetched DESC").where(early).select("fetched"));
    spark.conf().set("spark.sql.maxMetadataStringLength", 1000);
    assertThat(Dedups.explain(latest)).contains("LessThan(url").doesNotContain("body");
  }

  @Test
  void aLaterFilterOnAnotherColumnComesAfterTheDedup() {
    Dataset<Row> rows = stored("parquet");
    Dedups.assertSame(
        Dedup.distinct(rows, URL, col("fetched").asc_nulls_last(), col("body")).where("day = 1"),
        Dedups.firstBy(rows, "url", "fetched NULLS LAST, body").where("day = 1"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"orc", "json"})
  void otherFormatsUseTheFilter(String format) {
    assertKeepsTheLatest(stored(format));
  }

  @Test
  void viewsCommonTablesSubqueriesAndSmallJoinsUseTheFilter() {
    stored("parquet").createOrReplaceTempView("fetches");
    assertKeepsTheLatest(
        spark.sql(
            """
            WITH some AS (SELECT * FROM fetches WHERE day <= (SELECT max(id) FROM range(2)))
            SELECT url, fetched, body FROM some JOIN range(1) ON day = id
            UNION ALL SELECT upper(url), fetched, body FROM some\
            """));
  }

  @Test
  void cachedAndShuffledRowsUseTheFilter() {
    Dataset<Row> rows = stored("parquet");
    assertKeepsTheLatest(rows.repartition(3));
    for (Dataset<Row> cached : List.of(rows.drop("day").cache(), rows.orderBy("body").cache())) {
      try {
        assertKeepsTheLatest(cached);
        assertThat(Dedups.explain(Dedup.distinct(cached, "url"))).contains("InMemory");
      } finally {
        cached.unpersist();
      }
    }
  }

  /** Stands for a shuffle on a cluster, whose blocks arrive in another order on each read. */
  private static final class Reordered extends BaseRelation
      implements TableScan, RepeatableRelation {
    private final Dataset<Row> rows;

    Reordered(Dataset<Row> rows) {
      this.rows = rows;
    }

    @Override
    public SQLContext sqlContext() {
      return rows.sparkSession().sqlContext();
    }

    @Override
    public StructType schema() {
      return rows.schema();
    }

    @Override
    public RDD<Row> buildScan() {
      return rows.javaRDD().repartition(2).glom().flatMap(Reordered::reorder).rdd();
    }

    private static Iterator<Row> reorder(List<Row> partition) {
      List<Row> copy = new ArrayList<>(partition);
      Collections.shuffle(copy);
      return copy.iterator();
    }
  }

  @Test
  void shuffledRowsMayComeInAnotherOrderOnEachRead() {
    spark.conf().set(AutoQuery.BROADCAST_BYTES, -1);
    Dataset<Row> rows = fetches(spark, 4000);
    Dataset<Row> shuffled = spark.baseRelationToDataFrame(new Reordered(rows)).coalesce(2);
    Dataset<Row> history = rows.where("fetched < 20000000").limit(3000);

    Dedups.assertSame(
        Dedup.distinct(shuffled, URL, col("body")), Dedups.firstBy(rows, "url", "body"));
    // Some of these keys are null, and the history is not known to give the same rows twice.
    Dedups.assertSame(
        Dedup.newRows(shuffled, history, List.of("fetched"), col("body")).select("body"),
        Dedups.firstBy(rows, "fetched", "body")
            .join(history.select("fetched"), "fetched", "anti")
            .select("body"));
  }

  @Test
  void aDedupOfADedupGetsItsFilterToo() {
    Shop.view(spark, "pages", 9000, "id % 8000 AS url", "string(id % 7000) AS text", "id AS time");
    Dataset<Row> pages = spark.table("pages");
    Column latest = functions.col("time").desc();
    Dataset<Row> byUrl = Dedup.distinct(pages, List.of("url"), latest);
    Dataset<Row> byText = Dedup.distinct(byUrl, List.of("text"), latest);

    Dataset<Row> plain = Dedups.firstBy(pages, "url", "time DESC");
    Dedups.assertSame(byText, Dedups.firstBy(plain, "text", "time DESC"));
    assertThat(Dedups.of(byText)).hasSize(2);
    assertThat(Dedups.explain(byText)).doesNotContain("after a trial");
  }

  /** Spark's aggregate may keep another row of a URL each time, so it cannot be read twice. */
  @Test
  void aDedupIsLeftToSparkWhenTheOneBelowItIs() {
    Shop.view(spark, "pages", 90_000, "id % 100 AS url", "id % 50 AS site");
    Dataset<Row> sites = Dedup.distinct(Dedup.distinct(spark.table("pages"), "url"), "site");

    assertThat(sites.collectAsList()).hasSize(50);
    assertThat(Dedups.of(sites))
        .hasSize(2)
        .allMatch(dedup -> dedup.simpleString(9).contains("after a trial"));
  }

  @Test
  void theResultCanBeCachedJoinedToItsInputAndRunTwice() {
    Dataset<Row> rows = stored("parquet");
    Dataset<Row> unique = Dedup.distinct(rows, "url");
    List<Row> first = unique.collectAsList();

    assertThat(unique.collectAsList()).isEqualTo(first);
    assertThat(unique.join(rows, "url").count()).isEqualTo(4000);
    assertThat(unique.join(unique, "url").count()).isEqualTo(first.size());
    assertThat(unique.cache().count()).isEqualTo(first.size());
    unique.unpersist();
  }

  @Test
  void keysThatAreWholeRowsAreReadOnceAndFreedWithTheQuery() throws TimeoutException {
    Dataset<Row> urls = stored("parquet").select("url");
    int cached = spark.sparkContext().getPersistentRDDs().size();
    Dataset<Row> unique = Dedup.distinct(urls);

    Dedups.assertSame(unique, urls.distinct());
    assertThat(AutoQuery.sum(AutoQuery.named(unique, "Scan parquet"), "numOutputRows"))
        .isEqualTo(4000);
    spark.sparkContext().listenerBus().waitUntilEmpty();
    assertThat(spark.sparkContext().getPersistentRDDs().size()).isLessThanOrEqualTo(cached);
    assertThat(unique.collectAsList()).hasSize((int) urls.distinct().count());
  }

  /** Each row of the frequent key is later than the one before, or ties with it. */
  @ParameterizedTest
  @ValueSource(strings = {"IF(id % 2 = 0, 0, id)", "id % 7", "id % 9000"})
  void frequentKeysKeepTheirFirstRow(String key) {
    Dataset<Row> rows =
        spark
            .range(0, 30_000, 1, 3)
            .selectExpr(key + " AS url", "id DIV 4 AS at", "string(id) AS body");
    for (Dataset<Row> input : List.of(rows, rows.repartition(2))) {
      Dataset<Row> latest = Dedup.distinct(input, URL, col("at").desc(), col("body"));
      JoinDifferentialTest.assertSame(latest, Dedups.firstBy(rows, "url", "at DESC, body"));
      assertThat(Dedups.of(latest)).hasSize(1);
    }
  }

  /** So many cores leave each task a few kilobytes, and the cache has room for few of the keys. */
  @Test
  void keysThatOutgrowTheMemoryGoToDiskAndAreSorted() {
    SparkSession cramped =
        TestSpark.with(
            Map.of(
                "spark.master",
                "local[2]",
                "spark.executor.cores",
                "2048",
                "spark.memory.fraction",
                "0.01"));
    Dataset<Row> rows =
        cramped
            .range(0, 40_000, 1, 2)
            .selectExpr("repeat(string(id % 30000), 200) AS url", "hash(id) AS at", "id");
    Dataset<Row> latest = Dedup.distinct(rows, URL, col("at").desc());
    Dataset<Row> plain = Dedups.firstBy(rows, "id % 30000", "at DESC");

    // With no other column, keys that do not fit are read again.
    for (String column : List.of("id", "at")) {
      Dedups.assertSame(latest.select(column), plain.select(column));
    }
  }

  @Test
  void anInputThatMayDifferIsReadOnceAndTheUserIsTold() {
    LongAccumulator reads = spark.sparkContext().longAccumulator();
    UDF1<String, String> counted =
        url -> {
          reads.add(1);
          return url;
        };
    Dataset<Row> rows =
        fetches(spark, 1000)
            .withColumn(
                "url",
                org.apache
                    .spark
                    .sql
                    .functions
                    .udf(counted, DataTypes.StringType)
                    .apply(col("url")));
    long distinct = rows.select("url").distinct().count();
    for (Dataset<Row> result :
        List.of(Dedup.distinct(rows, "url"), Dedup.distinct(rows, URL, col("fetched")))) {
      reads.reset();
      String log = Logged.during(() -> assertThat(result.collectAsList()).hasSize((int) distinct));

      assertThat(reads.value()).isEqualTo(1000);
      assertThat(log).containsOnlyOnce("may differ between reads");
      assertThat(Dedups.explain(result)).contains("no filter: the input has");
    }
  }

  @Test
  void aFileThatIsRewrittenBetweenThePassesFailsTheQuery() throws IOException {
    Path file = Files.writeString(folder.resolve("keys.txt"), "a,1\na,2\nb,3\nc,4\n");
    Dataset<Row> rows = spark.read().schema("url string, body string").csv(file.toString());
    JavaRDD<Row> afterFirstPass = Dedup.distinct(rows, "url").javaRDD();
    Files.writeString(file, "a,1\nd,2\nb,3\nc,4\n");

    assertThatThrownBy(afterFirstPass::count).hasMessageContaining("the input changed");
  }
}
