package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.bloomfold.spark.BloomJoin;
import io.bloomfold.spark.JoinOptions;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.ui.SQLAppStatusStore;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;

/** What the SQL tab and the log tell of automatic filters. */
class AutoFiguresTest {
  private static final String JOIN =
      "SELECT * FROM sales JOIN orders ON s_order = o_id WHERE o_customer = 1";

  private final SparkSession spark = Shop.open(AutoQuery.session());

  private AutoQuery run(String sql) {
    return AutoQuery.run(spark, sql);
  }

  private long lastQuery() {
    return spark.sharedState().statusStore().executionsList().last().executionId();
  }

  private Map<String, String> shown(String operator) {
    SQLAppStatusStore store = spark.sharedState().statusStore();
    long id = lastQuery();
    Map<String, String> shown = new HashMap<>();
    store
        .planGraph(id)
        .allNodes()
        .find(node -> node.name().equals(operator))
        .get()
        .metrics()
        .foreach(
            metric ->
                shown.put(
                    metric.name(),
                    store.executionMetrics(id).getOrElse(metric.accumulatorId(), () -> "")));
    return shown;
  }

  @Test
  void thePlanNamesAFiltersSourceAndTheSqlTabShowsItsFigures() {
    assertThat(run(JOIN).toString())
        .containsPattern(
            "BloomfoldProbe \\[s_order#\\d+L] in \\[o_id#\\d+L] of stage \\d+, bitmap");
    Map<String, String> shown = shown("BloomfoldProbe");
    assertThat(shown)
        .containsEntry("number of input rows", "39,992")
        .containsEntry("number of output rows", "80")
        .containsEntry("number of files skipped", "0");
    assertThat(shown.get("filter size")).contains("568.0 B");
    assertThat(shown.get("time to build")).containsPattern("\\d m?s");
    assertThat(shown.get("time waited")).containsPattern("[1-9][\\d.]* m?s");
    assertThat(shown.get("estimated shuffle saved")).contains("iB");
  }

  @Test
  void theSavedBytesAreNearThoseThatStockSparkShufflesMore() {
    AutoQuery query = run(JOIN.replace("o_customer = 1", "o_kind BETWEEN 10 AND 29"));
    assertThat(AutoQuery.sum(query.probes(), "savedBytes"))
        .isCloseTo(
            query.plainWork().shuffledBytes.get() - query.work().shuffledBytes.get(),
            withinPercentage(25));
  }

  @Test
  void soAreTheyWhereTooFewRowsPassToBeCompressed() {
    spark.conf().set("spark.sql.shuffle.partitions", 20);
    AutoQuery query = run(JOIN.replace("*", "s_order, s_amount"));
    assertThat(AutoQuery.sum(query.probes(), "savedBytes"))
        .isPositive()
        .isLessThan(2 * query.plainWork().shuffledBytes.get());
  }

  @Test
  void aBloomJoinShowsTheSameFigures() {
    BloomJoin join =
        BloomJoin.plan(
            spark.table("sales"),
            spark.table("orders").where("o_customer = 1"),
            functions.expr("s_order = o_id"),
            "inner",
            JoinOptions.defaults());
    TestSpark.Work.of(spark, () -> join.result().collectAsList());
    assertThat(shown("BloomfoldProbe"))
        .containsEntry("number of output rows", "" + join.rowsPassed())
        .containsKey("filter size");
    assertThat(join.rowsPassed()).isEqualTo(80);
  }

  @Test
  void aDedupShowsItsRowsAndItsTime() {
    run("SELECT /*+ BLOOMFOLD */ DISTINCT s_note FROM sales");
    Map<String, String> shown = shown("BloomfoldDistinct");
    assertThat(shown).containsEntry("number of input rows", "40,000");
    assertThat(shown.get("time to build")).containsPattern("[1-9][\\d.]* m?s");
  }

  @Test
  void aLogLineNamesTheQueryAndTheTables() {
    assertThat(Logged.during(() -> run(JOIN)))
        .containsPattern(
            "Filter for the Inner join of sales to orders on .*, in query " + lastQuery() + ":");
  }

  @Test
  void theLogSaysWhyAJoinGotNoFilterAndWhatWouldChangeThat() {
    assertThat(Logged.during(() -> run("SELECT * FROM sales FULL JOIN orders ON s_order = o_id")))
        .containsOnlyOnce("No filter for the FullOuter join")
        .contains("of the left side would pass");
    assertThat(
            Logged.during(() -> run("SELECT * FROM sales a JOIN sales b ON a.s_note = b.s_order")))
        .contains("no selective condition")
        .doesNotContain("minScanBytes");
    spark.conf().set(AutoQuery.AUTO + ".minScanBytes", "1g");
    assertThat(Logged.during(() -> run(JOIN).spares("s_order")))
        .contains("pays from 1073741824 bytes; lower spark.bloomfold.auto.minScanBytes");
    String notIn = "SELECT * FROM sales WHERE s_order NOT IN (SELECT o_customer FROM orders)";
    assertThat(Logged.during(() -> run(notIn))).contains("NOT IN");
  }
}
