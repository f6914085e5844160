package io.bloomfold.sparktest;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomfold.BloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.Shape;
import io.bloomfold.spark.BloomfoldExtensions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTest {
  private final SparkSession spark = TestSpark.local();

  SqlTest() {
    BloomfoldExtensions.register(spark);
    spark.range(0, 100_000, 1, 7).createOrReplaceTempView("ids");
  }

  private Filter filter(String query) throws IOException {
    return Filter.readFrom(new ByteArrayInputStream(spark.sql(query).first().getAs(0)));
  }

  private long count(String condition) {
    return spark.sql("SELECT count(*) FROM ids WHERE " + condition).first().getLong(0);
  }

  /** Partitions send filters for the small shape, and values for the large one. */
  @ParameterizedTest
  @ValueSource(longs = {1, 1000, 100_000, 5_000_000})
  void aBuildGivesTheSequentialBits(long expected) throws IOException {
    assertThat(filter("SELECT bloomfold_build(id, " + expected + ", 0.02) FROM ids"))
        .isEqualTo(BuildTest.sequential(Shape.of(expected, 0.02), 100_000));
  }

  @Test
  void aBuildWithoutACountFitsTheDistinctKeys() throws IOException {
    assertThat(filter("SELECT bloomfold_build(nullif(id % 5001, 5000)) FROM ids"))
        .isEqualTo(BuildTest.sequential(Shape.of(5000, 0.01), 5000));
    assertThat(filter("SELECT bloomfold_build(id, NULL, 1e-6) FROM ids WHERE id < 0"))
        .isEqualTo(BloomFilter.create(0, 1e-6));
  }

  @Test
  void aRateInThePlaceOfTheCountIsRefused() {
    assertThatThrownBy(() -> filter("SELECT bloomfold_build(id, 0.001) FROM ids"))
        .hasMessageContaining("looks like a rate");
  }

  /** More than 128 groups make Spark sort and spill its buffers. */
  @Test
  void filtersOfGroupsMergeIntoTheFilterOfAll() throws IOException {
    assertThat(
            filter(
                "SELECT bloomfold_merge(f) FROM (SELECT bloomfold_build(id, 1e5) AS f FROM ids GROUP BY id % 150)"))
        .isEqualTo(BuildTest.sequential(Shape.of(100_000, 0.01), 100_000));
    assertThat(spark.sql("SELECT bloomfold_merge(NULL) FROM ids").first().isNullAt(0)).isTrue();
    assertThatThrownBy(
            () ->
                filter(
                    "SELECT bloomfold_merge(f) FROM (SELECT bloomfold_build(id) AS f FROM ids GROUP BY id < 9)"))
        .hasMessageContaining("sizes in bytes differ");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFilterMayBeASubqueryOrAColumn(boolean codegen) {
    TestSpark.setCodegen(spark, codegen);
    String pairs =
        "(SELECT bloomfold_build(struct(id, string(id)), NULL, 1e-9) FROM ids WHERE id < 500)";
    assertThat(count("bloomfold_might_contain(" + pairs + ", struct(int(id), string(id)))"))
        .isEqualTo(500);
    assertThat(count("bloomfold_might_contain(NULL, id)")).isZero();
    assertThat(
            spark
                .sql(
                    """
                    SELECT id FROM range(300)
                    JOIN (SELECT id % 3 AS g, bloomfold_build(id, 99, 1e-9) AS f FROM range(99) GROUP BY 1)
                    ON g = id % 3 WHERE bloomfold_might_contain(f, id)""")
                .count())
        .isEqualTo(99);
    assertThatThrownBy(() -> count("bloomfold_might_contain(" + pairs + ", id)"))
        .hasMessageContaining("never match");
  }

  @Test
  void aSavedFilterIsSentOnceAndAgainWhenItIsReplaced(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("my [1].bloom");
    BuildTest.sequential(Shape.of(1000, 1e-9), 10).save(file);
    String test = "bloomfold_might_contain('" + file + "', id)";
    Dataset<Row> first = spark.table("ids").where(test);
    assertThat(first.count()).isEqualTo(10);
    assertThat(spark.table("ids").where(test).sameSemantics(first)).isTrue();
    BuildTest.sequential(Shape.of(1000, 1e-9), 20).save(file);
    assertThat(count(test)).isEqualTo(20);
    assertThat(first.count()).isEqualTo(10);
  }

  @Test
  void aConstantFilterStaysOutOfThePlan() {
    byte[] bytes = spark.sql("SELECT bloomfold_build(id) FROM ids").first().getAs(0);
    Dataset<Row> rows =
        spark
            .table("ids")
            .where(
                org.apache.spark.sql.functions.call_function(
                    "bloomfold_might_contain", lit(bytes), col("id")));
    assertThat(rows.count()).isEqualTo(100_000);
    assertThat(rows.queryExecution().executedPlan().toString()).hasSizeLessThan(500);
  }

  @Test
  void badCallsAreRefusedBeforeAnyJob(@TempDir Path folder) throws IOException {
    Path ids = folder.resolve("ids.bloom");
    BuildTest.sequential(Shape.of(10, 0.01), 10).save(ids);
    Path text = Files.writeString(folder.resolve("text"), "a line\n".repeat(20));
    Map<String, String> causes =
        Map.of(
            "bloomfold_build(id / 2)",
            "DOUBLE",
            "bloomfold_build(id, id)",
            "expected_keys must be a constant",
            "bloomfold_build(id, 10, 7)",
            "below 1",
            "bloomfold_build(id, 1e10)",
            "1 GiB",
            "bloomfold_merge(id)",
            "must be binary",
            "bloomfold_might_contain(id)",
            "cannot take 1 arguments",
            "bloomfold_might_contain(string(id), id)",
            "a path a constant",
            "bloomfold_might_contain('" + ids + "', string(id))",
            "holds integer keys",
            "bloomfold_might_contain('" + folder + "/none', id)",
            "none: no such file",
            "bloomfold_might_contain('" + text + "', id)",
            "text: not a Bloomfold filter");
    TestSpark.Work.assertNoJobs(
        spark,
        () ->
            causes.forEach(
                (call, cause) ->
                    assertThatThrownBy(() -> spark.sql("SELECT " + call + " FROM ids"))
                        .hasMessageContaining(cause)));
  }

  @Test
  void theExtensionAddsTheFunctionsToEverySession() {
    SparkSession extended =
        TestSpark.with(
            Map.of(
                "spark.master",
                "local[1]",
                "spark.sql.extensions",
                BloomfoldExtensions.class.getName()));
    assertThat(
            extended
                .sql("SELECT bloomfold_might_contain(bloomfold_build(id), 3) FROM range(5)")
                .first()
                .getBoolean(0))
        .isTrue();
  }
}
