package io.bloomfold.sparktest;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomfold.BloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.spark.BroadcastFilter;
import io.bloomfold.spark.SparkFilters;
import io.bloomfold.sparktest.TestSpark.Work;
import java.util.List;
import java.util.stream.LongStream;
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
  @ValueSource(strings = {"CODEGEN_ONLY", "NO_CODEGEN"})
  void sparkAnswersAsTheCoreDoes(String mode) {
    spark.conf().set("spark.sql.codegen.factoryMode", mode);
    spark.conf().set("spark.sql.codegen.wholeStage", mode.equals("CODEGEN_ONLY"));
    spark.conf().set("spark.sql.codegen.fallback", false);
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
          .containsPattern("\\*\\(1\\) Filter bloomfold_might_contain\\(.*BloomFilter\\(\\d+ bytes")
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
