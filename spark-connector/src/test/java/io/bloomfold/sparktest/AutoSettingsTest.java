package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomfold.spark.BloomJoin;
import io.bloomfold.spark.Dedup;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a session switches automatic filters on, and one query off again. */
class AutoSettingsTest {
  private static final String JOINED = " FROM sales JOIN orders ON s_order = o_id WHERE o_kind = 1";

  private final SparkSession spark = Shop.open(AutoQuery.session());

  @Test
  void sparkListsTheSettings() {
    assertThat(spark.sql("SET -v").where("key LIKE 'spark.bloomfold.%'").collectAsList())
        .map(row -> row.getString(0).replace("spark.bloomfold.", ""))
        .containsExactlyInAnyOrder(
            "auto", "auto.minScanBytes", "auto.maxFilterBytes", "fallback", "maxBroadcastBytes");
  }

  @ParameterizedTest
  @CsvSource({
    "auto, yes",
    "fallback, 0",
    "auto.maxFilterBytes, much",
    "auto.minScanBytes, -1",
    "maxBroadcastBytes, 1m"
  })
  void aBadValueIsRefusedWhenItIsSet(String name, String value) {
    // Spark 3.5 and 4.0 name only the value of a size that they cannot parse.
    assertThatThrownBy(() -> spark.sql("SET spark.bloomfold." + name + "=" + value))
        .message()
        .containsAnyOf("spark.bloomfold." + name, "Failed to parse byte string: " + value);
    AutoQuery.run(spark, "SELECT *" + JOINED).filters("s_order");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT HINT *" + JOINED,
        "SELECT HINT DISTINCT s_note FROM sales",
        "SELECT HINT (SELECT count(*)" + JOINED + ")",
        "SELECT HINT * FROM customers WHERE c_id IN (SELECT s_amount" + JOINED + ")",
        "SELECT HINT c_id, (SELECT max(s_note)" + JOINED + " AND s_amount = c_id) FROM customers",
        "SELECT * FROM sales JOIN (SELECT HINT * FROM orders WHERE o_kind = 1) ON s_order = o_id",
        "WITH big AS (SELECT *"
            + JOINED
            + ") SELECT HINT s_amount, count(*) FROM big GROUP BY 1 ORDER BY 1",
        "WITH big AS (SELECT *" + JOINED + ") SELECT * FROM (SELECT HINT * FROM big)"
      })
  void theHintLeavesAllOfOneQueryToSpark(String sql) {
    AutoQuery plain = AutoQuery.run(spark, sql.replace("HINT", "/*+ NO_BLOOMFOLD */"));
    assertThat(AutoQuery.named(plain.result(), "Bloomfold")).isEmpty();
    assertThat(plain.work().shuffledRows).hasValue(plain.plainWork().shuffledRows.get());
    assertThat(AutoQuery.usedAFilter(AutoQuery.run(spark, sql.replace("HINT", "")).result()))
        .isTrue();
  }

  @Test
  void itAlsoOverridesACallThatAsksForAFilter() {
    Dataset<Row> sales = spark.table("sales").withColumnRenamed("s_order", "o_id");
    Dataset<Row> orders = spark.table("orders").where("o_kind = 1");
    for (Dataset<Row> asked :
        List.of(
            BloomJoin.join(sales, orders, List.of("o_id"), "inner"),
            Dedup.distinct(sales, "s_note"),
            sales.join(orders, "o_id").hint("bloomfold"))) {
      Dataset<Row> plain = asked.hint("no_bloomfold");
      assertThat(AutoQuery.sorted(plain.collectAsList()))
          .isEqualTo(AutoQuery.sorted(asked.collectAsList()));
      assertThat(AutoQuery.usedAFilter(plain)).isFalse();
      assertThat(AutoQuery.usedAFilter(asked)).isTrue();
    }
  }

  @Test
  void theHintForAFilterReachesTheJoinsOfAWithClause() {
    spark.conf().set("spark.bloomfold.auto", "false");
    Dataset<Row> counts =
        spark.sql(
            "WITH big AS (SELECT *"
                + JOINED
                + ") SELECT /*+ BLOOMFOLD */ s_amount, count(*) FROM big GROUP BY 1");
    assertThat(counts.collectAsList()).isNotEmpty();
    assertThat(AutoQuery.usedAFilter(counts)).isTrue();
  }

  @Test
  void itTakesNoArgument() {
    assertThatThrownBy(() -> spark.sql("SELECT /*+ NO_BLOOMFOLD(sales) */ *" + JOINED))
        .hasMessageContaining("takes no argument");
  }
}
