package io.bloomfold.sparktest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomfold.BloomFilter;
import io.bloomfold.KeyHash;
import io.bloomfold.Shape;
import io.bloomfold.spark.BroadcastFilter;
import io.bloomfold.spark.SparkFilters;
import io.bloomfold.spark.SparkKeys;
import io.bloomfold.sparktest.TestSpark.Work;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.debug.package$;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProbeTest {
  private final SparkSession spark = TestSpark.local();
  private final BloomFilter integers = BuildTest.sequential(Shape.of(1000, 0.05), 1000);
  private final BloomFilter texts = BloomFilter.create(1000, 0.05);

  ProbeTest() {
    LongStream.range(0, 1000).forEach(id -> texts.add("é" + id));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCompositeKeyIsThePairOfItsParts(boolean codegen) {
    TestSpark.setCodegen(spark, codegen);
    Dataset<Row> rows =
        spark
            .range(2000)
            .selectExpr("id", "concat('h', id % 7) AS host", "CAST(nullif(id, 5) AS int) AS port");
    BloomFilter filter =
        SparkFilters.bloom(SparkKeys.of(rows.where("id < 100"), "host", "port"), 1e-9);
    assertThat(filter.keyType()).hasToString("(BYTES, INTEGER)");
    assertThat(filter.mightContainHash(KeyHash.pair(KeyHash.of("h2"), 9))).isTrue();
    try (BroadcastFilter pairs = SparkFilters.broadcast(spark, filter)) {
      assertThat(ids(rows.where(pairs.mightContain(col("host"), col("port").cast("long")))))
          .isEqualTo(LongStream.range(0, 100).filter(id -> id != 5).boxed().toList());
      assertThatThrownBy(() -> rows.where(pairs.mightContain(col("port"), col("host"))).count())
          .hasMessageContainingAll("(bytes, integer)", "(integer, bytes)");
      assertThatThrownBy(() -> rows.where(pairs.mightContain(col("host"))).count())
          .hasMessageContaining("never match");
    }
  }

  @Test
  void anRddIsFilteredAsTheCoreWouldAndItsTypeIsCheckedAtOnce() {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    List<Integer> numbers = IntStream.range(900, 1500).boxed().toList();
    JavaRDD<Integer> rdd = context.parallelize(numbers, 3);
    try (BroadcastFilter ids = SparkFilters.broadcast(context, integers);
        BroadcastFilter words = SparkFilters.broadcast(context, texts)) {
      assertThat(rdd.filter(ids.mightContainInteger()).collect())
          .isEqualTo(numbers.stream().filter(integers::mightContain).toList());
      long found = numbers.stream().filter(id -> texts.mightContain("é" + id)).count();
      assertThat(rdd.map(id -> "é" + id).filter(words.mightContainText()).count()).isEqualTo(found);
      assertThat(
              rdd.map(id -> ("é" + id).getBytes(UTF_8)).filter(words.mightContainBytes()).count())
          .isEqualTo(found);
      assertThat(rdd.map(id -> (String) null).filter(words.mightContainText()).count()).isZero();
      assertThatIllegalArgumentException().isThrownBy(ids::mightContainText);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void sparkAnswersAsTheCoreDoes(boolean codegen) {
    TestSpark.setCodegen(spark, codegen);
    Dataset<Row> rows = spark.range(5000).selectExpr("id", "concat('é', id) AS text");
    List<Long> byInteger =
        LongStream.range(0, 5000).filter(integers::mightContain).boxed().toList();
    List<Long> byText =
        LongStream.range(0, 5000).filter(id -> texts.mightContain("é" + id)).boxed().toList();
    try (BroadcastFilter ids = SparkFilters.broadcast(spark, integers);
        BroadcastFilter words = SparkFilters.broadcast(spark, texts)) {
      assertThat(ids(rows.where(ids.mightContain(col("id"))))).isEqualTo(byInteger);
      assertThat(ids(rows.where(ids.mightContain(col("id").cast("smallint")))))
          .isEqualTo(byInteger);
      assertThat(ids(rows.where(words.mightContain(rows.col("text"))))).isEqualTo(byText);
      assertThat(ids(rows.where(words.mightContain(col("text").cast("binary"))))).isEqualTo(byText);
    }
  }

  @Test
  void theProbeRunsInsideGeneratedCodeWithoutAString() {
    try (BroadcastFilter words = SparkFilters.broadcast(spark, texts)) {
      Dataset<Row> rows =
          spark
              .range(10)
              .selectExpr("repeat('x', id) AS text")
              .where(words.mightContain(col("text")));
      assertThat(rows.queryExecution().executedPlan().toString())
          .containsPattern(
              "\\*\\(1\\) Filter bloomfold_might_contain\\(.*plain filter \\(\\d+ bytes")
          .hasSizeLessThan(500);
      assertThat(package$.MODULE$.codegenString(rows.queryExecution().executedPlan()))
          .contains("Utf8Hash.of(")
          .doesNotContain("toString()");
    }
  }

  @Test
  void aNullKeyIsAbsentAndIsNotLost() {
    try (BroadcastFilter words = SparkFilters.broadcast(spark, texts)) {
      Dataset<Row> local = spark.sql("SELECT * FROM VALUES ('é1'), (NULL) AS t(text)");
      for (Dataset<Row> rows : List.of(local, local.repartition(2).localCheckpoint())) {
        assertThat(rows.where(words.mightContain(col("text"))).count()).isOne();
        assertThat(rows.where(not(words.mightContain(col("text")))).first().isNullAt(0)).isTrue();
      }
    }
  }

  @Test
  void aWrongKeyTypeIsNamedBeforeAnyJob() {
    try (BroadcastFilter ids = SparkFilters.broadcast(spark, integers)) {
      Work.assertNoJobs(
          spark,
          () ->
              assertThatThrownBy(
                      () ->
                          spark.range(5).where(ids.mightContain(col("id").cast("string"))).count())
                  .isInstanceOf(AnalysisException.class)
                  .hasMessageContainingAll("holds integer keys", "text or binary keys"));
    }
  }

  @Test
  void aClosedFilterFailsRatherThanAnswers() {
    BroadcastFilter ids = SparkFilters.broadcast(spark, integers);
    Dataset<Long> rows = spark.range(5).where(ids.mightContain(col("id")));
    ids.close();
    ids.close();
    assertThatThrownBy(rows::count).hasStackTraceContaining("destroyed");
  }

  private static List<Long> ids(Dataset<Row> rows) {
    return rows.select("id").as(Encoders.LONG()).collectAsList();
  }
}
