package io.bloomfold.sparktest;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bloomfold.spark.Dedup;
import io.bloomfold.spark.DedupOptions;
import io.bloomfold.spark.DedupResult;
import io.bloomfold.spark.UrlRules;
import io.bloomfold.sparktest.TestSpark.Work;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The oracle is {@code dropDuplicates}. */
class DistinctTest {
  private final SparkSession spark = TestSpark.local();

  @TempDir Path folder;

  /** Rows with an {@code id}, and an {@code n} that repeats for about a sixth of them. */
  static Dataset<Row> numbers(SparkSession spark, int rows) {
    return spark.range(0, rows, 1, 4).selectExpr("id", "pmod(xxhash64(id), " + 5 * rows + ") AS n");
  }

  /**
   * Which of a key's rows survives is free, so this compares keys and checks rows against the
   * input.
   */
  static void assertSameAsPlain(Dataset<Row> input, boolean filtered, String... columns) {
    Dataset<Row> result = Dedup.distinct(input, columns);
    Dataset<Row> plain = input.dropDuplicates(columns);

    assertThat(result.schema()).isEqualTo(plain.schema());
    Dataset<Row> rows = result.localCheckpoint();
    assertThat(Dedups.filtered(result)).as(() -> Dedups.explain(result)).isEqualTo(filtered);
    long distinct = plain.count();
    assertThat(rows.count()).isEqualTo(distinct);
    assertThat(rows.dropDuplicates(columns).count()).isEqualTo(distinct);
    assertThat(input.union(rows).dropDuplicates(columns).count()).isEqualTo(distinct);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "concat('https://example.org/é/', n)",
        "IF(id % 50 = 0, NULL, IF(id % 50 = 1, '', string(n)))",
        "binary(string(n))",
        "IF(id % 50 = 0, NULL, int(n))",
        "IF(id % 50 < 2, 0.0D, IF(id % 50 < 4, double('NaN'), n / 3 + 1)) * IF(id % 2 = 0, 1, -1)",
        "CASE id WHEN 0 THEN float(0) WHEN 1 THEN -float(0) ELSE float(n + 1) END",
        "CAST(n / 7 AS decimal(30, 5))",
        "date_add(DATE'2000-01-01', int(n))",
        "timestamp_seconds(n)",
        "struct(IF(id < 2, -1, n) AS n, IF(id = 0, -0.0D, 0.0D) AS zero, NULL = 1 AS nothing)",
        "array(IF(id < 2, -1, n), IF(id = 0, -0.0D, 0.0D), NULL)"
      })
  void everyTypeOfKeyGivesThePlainRows(String key) {
    assertSameAsPlain(numbers(spark, 3000).selectExpr(key + " AS key", "id"), true, "key");
  }

  @Test
  void wholeRowsComeOutUnchanged() {
    Dataset<Row> input =
        numbers(spark, 3000).selectExpr("string(n) AS key", "id", "map(id, n) AS extra");
    List<Row> rows = Dedup.distinct(input, "key").collectAsList();
    assertThat(rows).hasSize((int) input.dropDuplicates("key").count());
    assertThat(new HashSet<>(input.collectAsList())).containsAll(rows);
  }

  @Test
  void severalColumnsMayEachBeNull() {
    Dataset<Row> input =
        numbers(spark, 3000)
            .selectExpr("IF(id % 9 = 0, NULL, n) AS a", "IF(id % 6 = 0, NULL, n) AS b", "id");
    assertSameAsPlain(input, true, "a", "b");
    assertThat(Dedup.distinct(input.drop("id")).count())
        .isEqualTo(input.drop("id").distinct().count());
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 300, 2000})
  @Tag("slow")
  void aKeyMayHaveThousandsOfColumns(int width) {
    String[] columns =
        IntStream.range(0, width)
            .mapToObj(i -> "string(id % 90 + " + i + ") AS c" + i)
            .toArray(String[]::new);
    Dataset<Row> wide = spark.range(0, 100, 1, 1).selectExpr(columns);
    Dataset<Row> result = Dedup.distinct(wide);

    assertThat(result.collectAsList())
        .containsExactlyInAnyOrderElementsOf(new HashSet<>(wide.collectAsList()));
    assertThat(Dedups.filtered(result)).isEqualTo(width == 100);
  }

  @Test
  void manyTinyPartitionsAreLeftToSparkAfterATrial() {
    Dataset<Row> result = Dedup.distinct(spark.range(0, 16_000, 1, 40).toDF());

    Work work = Work.of(spark, () -> assertThat(result.collectAsList()).hasSize(16_000));
    assertThat(work.tasks).hasValueLessThan(50);
    assertThat(Dedups.explain(result)).contains("after a trial");
  }

  @Test
  void aCollatedKeyIsComparedByItsCollation() {
    assumeTrue(TestSpark.hasCollations());
    Dataset<Row> input =
        numbers(spark, 3000).selectExpr("n", "IF(id % 2 = 0, 'a', 'A') COLLATE UTF8_LCASE AS word");
    assertSameAsPlain(input, false, "word");
    assertSameAsPlain(input, false, "word", "n");
    assertThat(Dedup.plan(input, DedupOptions.defaults(), "word").duplicates()).isEqualTo(2999);
  }

  @Test
  void namesResolveAsTheyDoInSpark() {
    Dataset<Row> input = numbers(spark, 1000).withColumnRenamed("n", "page.url `x`");
    assertSameAsPlain(input, true, "PAGE.url `x`");
    Work.assertNoJobs(
        spark,
        () ->
            assertThatThrownBy(() -> Dedup.distinct(input, "missing"))
                .isInstanceOf(AnalysisException.class)
                .hasMessageContaining("missing"));
  }

  @Test
  void tinyAndTypedInputsWork() {
    assertSameAsPlain(numbers(spark, 10).where("id < 0"), false, "n");
    Dataset<String> words =
        spark.createDataset(Arrays.asList("a", "b", null, "c", "b", null, "d"), Encoders.STRING());
    assertThat(Dedup.distinct(words, "value").collectAsList())
        .containsExactlyInAnyOrder("a", "b", "c", "d", null);
  }

  @Test
  void mostlyRepeatedRowsRunPlainlyButAHotKeyDoesNot() {
    assertSameAsPlain(spark.range(20_000).selectExpr("id % 2000 AS key"), false, "key");
    assertSameAsPlain(spark.range(20_000).selectExpr("IF(id % 2 = 0, 0, id) AS key"), true, "key");
  }

  private static void assertComparisonGivesThePlainRows(Dataset<Row> input) {
    Dataset<Row> result = Dedup.distinct(input);
    assertThat(result.schema()).isEqualTo(input.schema());
    String[] digest = {"count(*)", "bit_xor(xxhash64(to_json(struct(*))))"};
    Dataset<Row> ours = result.selectExpr(digest);
    assertThat(ours.collectAsList()).containsExactly(input.distinct().selectExpr(digest).first());
    assertThat(Dedups.metric(ours, "numComparedRows")).isPositive();
  }

  /** A null hashes as the least long does. */
  @Test
  void manyRepeatsAreSortedAndKeysWithEqualHashesStayApart() {
    assertComparisonGivesThePlainRows(
        spark
            .range(0, 240_000, 1, 3)
            .selectExpr(
                "IF(id % 10 = 0, NULL, string(IF(id < 140000, id % 60001, id))) AS a",
                "IF(id % 2 = 0, NULL, -9223372036854775807L - 1) AS b",
                "IF(id % 10 = 0, NULL, CAST(1.5 AS decimal(30, 2))) AS c"));
  }

  @Test
  void rowsThatDifferOnlyInWhereTheirNullsAreHashApart() {
    String[] flags =
        IntStream.range(0, 12)
            .mapToObj(bit -> "IF(getbit(id, %1$s) = 1, 'yes', NULL) AS flag%1$s".formatted(bit))
            .toArray(String[]::new);
    Dataset<Row> sparse = spark.range(1 << flags.length).selectExpr(flags);
    DedupResult<Row> distinct = Dedup.plan(sparse, DedupOptions.defaults());

    assertThat(distinct.rows().collectAsList()).hasSize(4096);
    assertThat(distinct.skippedRows()).isGreaterThan(4000);
  }

  @Test
  void hotKeysAndVeryLongOnesAreSortedToo() {
    assertComparisonGivesThePlainRows(
        spark
            .range(0, 240_000, 1, 3)
            .selectExpr(
                "CASE WHEN id % 60000 = 1 THEN repeat('x', 5000000) WHEN id % 3 = 0 THEN string(id"
                    + " % 14) ELSE string(id) END AS key"));
  }

  @Test
  void rowsThatMostlyRepeatAcrossPartitionsAreAllCompared() {
    assertComparisonGivesThePlainRows(
        spark.range(0, 60_000, 1, 3).selectExpr("int(id % 20000) AS key"));
  }

  /** The command keeps all rows without a key. A key with this interval cannot be hashed. */
  @Test
  void aKeyWhoseHashedPartsAreNullIsStillAKey() {
    Dataset<Row> input =
        spark
            .range(1000)
            .selectExpr("IF(id < 3, NULL, string(id)) AS url", "INTERVAL 1 SECOND AS wait");
    DedupResult<Row> distinct = Dedup.plan(input, DedupOptions.defaults().keepingEmptyKeys());
    assertThat(distinct.rows().count()).isEqualTo(998);
    assertThat(distinct.keylessRows()).isZero();
    assertThat(distinct.duplicates()).isEqualTo(2);
  }

  @Test
  void optionsSayWhichKeysAreEqualAndTheResultCountsThem() {
    List<String> urls =
        Arrays.asList(
            "http://a.example/x",
            "HTTP://A.example:80/x",
            "http://b.example/",
            "http://c.example/",
            "http://d.example/",
            "no url",
            "no url",
            "",
            "",
            null);
    // A limit is not known to give the same rows twice, so it is checkpointed.
    Dataset<String> input = spark.createDataset(urls, Encoders.STRING()).limit(100);
    DedupOptions options = DedupOptions.defaults().withUrlRules(UrlRules.v2());
    DedupResult<String> result = Dedup.plan(input, options.keepingEmptyKeys());
    assertThat(result.rows().collectAsList())
        .hasSize(8)
        .isSubsetOf(urls)
        .contains("", null, "no url");
    assertThat(
            List.of(
                result.rowsIn(),
                result.duplicates(),
                result.keylessRows(),
                result.unparsedUrls(),
                result.skippedRows()))
        .containsExactly(10L, 2L, 3L, 2L, 3L);
    assertThat(Dedup.plan(input, options).rows().count()).isEqualTo(7);
    assertThatThrownBy(() -> Dedup.plan(numbers(spark, 1), options, "n"))
        .hasMessageContaining("one key column of strings");
  }

  @Test
  void uniqueRowsSkipTheShuffle() {
    String path = folder.resolve("urls").toString();
    numbers(spark, 1_200_000)
        .selectExpr("concat('https://example.org/', md5(string(n))) AS url")
        .write()
        .parquet(path);
    Dataset<Row> urls = spark.read().parquet(path);
    Row[] digests = new Row[2];
    String[] digest = {"count(*)", "bit_xor(xxhash64(url))"};
    Work ours =
        Work.of(spark, () -> digests[0] = Dedup.distinct(urls, "url").selectExpr(digest).first());
    Work plain = Work.of(spark, () -> digests[1] = urls.distinct().selectExpr(digest).first());
    assertThat(digests[0]).isEqualTo(digests[1]);
    assertThat(ours.shuffledBytes.get()).isLessThan(plain.shuffledBytes.get() / 3);
  }

  @Test
  void anInputThatMayDifferBetweenReadsRunsPlainly() {
    Column random =
        udf((UDF0<Integer>) () -> ThreadLocalRandom.current().nextInt(5000), DataTypes.IntegerType)
            .apply();
    Dataset<Row> base = numbers(spark, 1000);
    List<Dataset<Row>> inputs =
        List.of(
            base.sample(0.5),
            base.limit(500),
            base.where("rand() < 0.5"),
            base.withColumn("n", random),
            spark.createDataFrame(base.javaRDD(), base.schema()));
    for (Dataset<Row> input : inputs) {
      assertThat(Dedups.of(Dedup.distinct(input, "n"))).isEmpty();
    }
    assertSameAsPlain(base.withColumn("n", random).localCheckpoint(), true, "n");
  }

  @Test
  void aFilterOnCorruptRecordsGivesThePlainRows() throws IOException {
    String file =
        Files.write(folder.resolve("rows.csv"), List.of("2,x", "2,x", "3,1", "4,1", "5,1"))
            .toString();
    Dataset<Row> input =
        spark
            .read()
            .schema("a int, b int, _corrupt_record string")
            .csv(file)
            .where("_corrupt_record IS NOT NULL OR a > 2");
    assertThat(Dedup.distinct(input, "a").collectAsList())
        .containsExactlyInAnyOrderElementsOf(input.dropDuplicates("a").collectAsList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"current_timestamp()", "CAST('now' AS timestamp)"})
  void theTimeIsReadOnce(String now) {
    Dataset<Row> input = numbers(spark, 3000).selectExpr("n + unix_micros(" + now + ") AS key");
    Dataset<Row> result = Dedup.distinct(input, "key");
    assertThat(result.collectAsList()).hasSize((int) input.distinct().count());
    assertThat(Dedups.filtered(result)).isTrue();
  }

  @Test
  void malformedRowsOfACsvFileGiveThePlainRows() throws IOException {
    List<String> lines =
        IntStream.range(0, 1000)
            .mapToObj(i -> "u" + i % 900 + "," + (i % 7 == 0 ? "bad" : i))
            .toList();
    String file = Files.write(folder.resolve("rows.csv"), lines).toString();
    Dataset<Row> input = spark.read().schema("url string, hits int").csv(file);
    assertSameAsPlain(input, true, "url");
    assertSameAsPlain(
        spark.read().schema("url string, hits string, more string").csv(file), true, "url");
    assertThat(Dedup.distinct(input, "url").where(col("url").equalTo("u7")).count()).isOne();
  }
}
