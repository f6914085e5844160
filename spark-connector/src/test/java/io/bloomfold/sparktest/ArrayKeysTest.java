package io.bloomfold.sparktest;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomfold.BloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.internal.FilterBytes;
import io.bloomfold.spark.BloomfoldExtensions;
import io.bloomfold.spark.BroadcastFilter;
import io.bloomfold.spark.SparkFilters;
import io.bloomfold.spark.SparkKeys;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows with many keys, with the exploded rows as the oracle. */
class ArrayKeysTest {
  private final SparkSession spark = TestSpark.local();

  @ParameterizedTest
  @ValueSource(strings = {"int(k)", "concat('é', k)", "struct(k, nullif(string(k), '12'))"})
  void anArrayGivesItsElements(String element) {
    BloomfoldExtensions.register(spark);
    String key = "IF(k % 7 = 3, NULL, " + element + ")";
    Dataset<Row> rows =
        spark
            .range(0, 60, 1, 3)
            .selectExpr(
                "id",
                "IF(id = 1, NULL, transform(slice(array(id, id, id + 9, id + 40), 1, int(id % 5)), k -> "
                    + key
                    + ")) AS keys")
            .localCheckpoint();
    rows.createOrReplaceTempView("pages");
    Shape shape = Shape.of(100, 1e-9);
    Dataset<Row> some = rows.where("id < 20");
    BloomFilter filter =
        SparkFilters.bloom(SparkKeys.of(some.selectExpr("explode(keys) AS key"), "key"), shape);
    assertThat(SparkFilters.bloom(SparkKeys.of(some, "keys"), shape)).isEqualTo(filter);
    String build = "SELECT bloomfold_build(keys, 100, 1e-9) FROM pages WHERE id < 20";
    assertThat(FilterBytes.read(spark.sql(build).first().getAs(0))).isEqualTo(filter);

    try (BroadcastFilter probe = SparkFilters.broadcast(spark, filter)) {
      Row[] expected =
          rows.selectExpr("id", "explode_outer(keys) AS key")
              .select(col("id"), probe.mightContain(col("key")).as("hit"))
              .groupBy("id")
              .agg(expr("int(count_if(hit))"))
              .collectAsList()
              .toArray(Row[]::new);
      assertThat(expected).extracting(row -> row.getInt(1)).contains(0, 1, 2, 3);
      for (boolean codegen : new boolean[] {true, false}) {
        TestSpark.setCodegen(spark, codegen);
        Dataset<Row> counts = rows.select(col("id"), probe.countContained(col("keys")));
        assertThat(counts.collectAsList()).containsExactlyInAnyOrder(expected);
        assertThat(counts.queryExecution().executedPlan().toString().startsWith("*"))
            .isEqualTo(codegen);
        assertThat(
                rows.selectExpr("id", "bloomfold_count_contained((" + build + "), keys)")
                    .collectAsList())
            .containsExactlyInAnyOrder(expected);
      }
    }
  }

  @Test
  void theRateOfARowIsKept() {
    Dataset<Row> absent =
        spark.range(20_000).selectExpr("sequence(-50 * id - 50, -50 * id - 1) AS keys");
    BloomFilter filter = SparkFilters.bloom(spark.range(100_000), "id", Shape.ratePerKey(0.02, 50));
    try (BroadcastFilter probe = SparkFilters.broadcast(spark, filter)) {
      assertThat(absent.where(probe.countContained(col("keys")).gt(0)).count())
          .isBetween(200L, 440L);
    }
  }

  @Test
  void otherTypesAreRefusedBeforeAnyJob() {
    Dataset<Row> rows =
        spark.range(3).selectExpr("id", "array('a') AS texts", "array(array(id)) AS nested");
    try (BroadcastFilter probe =
        SparkFilters.broadcast(spark, SparkFilters.bloom(rows, "id", 0.01))) {
      assertThatThrownBy(() -> rows.select(probe.countContained(col("id"))))
          .hasMessageContaining("must be an array");
      assertThatThrownBy(() -> rows.select(probe.countContained(col("texts"))))
          .hasMessageContaining("never match");
      assertThatThrownBy(() -> SparkKeys.of(rows, "nested")).hasMessageContaining("ARRAY<BIGINT>");
    }
  }
}
