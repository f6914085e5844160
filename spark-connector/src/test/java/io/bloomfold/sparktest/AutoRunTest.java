package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.execution.ExplainMode;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** How a query with automatic filters runs, ends and fails. */
@Timeout(60)
class AutoRunTest {
  private static final String JOIN =
      "SELECT * FROM sales JOIN orders ON s_order = o_id WHERE o_customer = 1";

  private static volatile CountDownLatch latch = new CountDownLatch(0);

  private final SparkSession spark = Shop.open(AutoQuery.session());

  private AutoQuery run(String sql) {
    return AutoQuery.run(spark, sql);
  }

  @Test
  void itIsOffByDefaultAndNothingRunsWhilePlanning() {
    assertThat(spark.sql("EXPLAIN " + JOIN).first().getString(0)).doesNotContain("Bloomfold");
    spark.conf().set(AutoQuery.AUTO, true);
    TestSpark.Work.assertNoJobs(
        spark,
        () -> {
          for (String mode : List.of("simple", "formatted")) {
            assertThat(spark.sql(JOIN).queryExecution().explainString(ExplainMode.fromString(mode)))
                .contains("BloomfoldWait")
                .containsPattern("\\[s_order#\\d+L] in \\[o_id#\\d+L]");
          }
        });
  }

  @Test
  void aProbeRestsWhileNearlyAllRowsPass() {
    Shop.view(spark, "sales", 400_000, "id % 5000 AS s_order");
    Shop.view(spark, "orders", 4900, "id AS o_id");
    // Of the 8,000 rows that have no match, it tests few.
    assertThat(run("SELECT count(*) FROM sales JOIN orders ON s_order = o_id").dropped())
        .isBetween(1L, 2000L);
  }

  @Test
  void aFilterBeyondTheDriversBudgetIsLeftOut() {
    spark.conf().set(AutoQuery.AUTO + ".maxFilterBytes", 16);
    assertThat(Logged.during(() -> run(JOIN).spares("s_order")))
        .contains("spark.bloomfold.auto.maxFilterBytes");
  }

  /** Each side's stage waits here until the other has started. */
  @Test
  void stagesThatNeedNothingFromEachOtherRunAtTheSameTime() {
    latch = new CountDownLatch(2);
    MapPartitionsFunction<Long, Long> meet =
        ids -> {
          latch.countDown();
          assertThat(latch.await(30, TimeUnit.SECONDS)).isTrue();
          return ids;
        };
    spark
        .range(0, 10, 1, 1)
        .mapPartitions(meet, Encoders.LONG())
        .toDF("x")
        .createOrReplaceTempView("xs");
    spark
        .range(5, 20, 1, 1)
        .mapPartitions(meet, Encoders.LONG())
        .toDF("y")
        .createOrReplaceTempView("ys");
    spark.conf().set(AutoQuery.AUTO, true);
    Dataset<Row> joined =
        spark.sql("SELECT * FROM sales JOIN xs ON s_order = x JOIN ys ON s_amount = y");
    assertThat(joined.collectAsList()).isNotEmpty();
    assertThat(AutoQuery.named(joined, "BloomfoldProbe")).isNotEmpty();
  }

  private CompletableFuture<List<Row>> startSlowJoin(Dataset<Row> joined) {
    assertThat(joined.queryExecution().executedPlan().toString()).contains("BloomfoldWait");
    return CompletableFuture.supplyAsync(
        () -> {
          spark.sparkContext().setJobGroup("slow", "", true);
          return joined.collectAsList();
        },
        job -> new Thread(job).start());
  }

  /** Returns a join whose small side runs until the job group "slow" is cancelled. */
  private Dataset<Row> slowJoin() {
    latch = new CountDownLatch(1);
    MapPartitionsFunction<Long, Long> slow =
        ids -> {
          latch.countDown();
          Thread.sleep(50_000);
          return ids;
        };
    spark.range(0, 10, 1, 1).mapPartitions(slow, Encoders.LONG()).createOrReplaceTempView("slow");
    spark.conf().set(AutoQuery.AUTO, true);
    return spark.sql("SELECT * FROM sales JOIN slow ON s_order = value");
  }

  /** Comet gives an operator with no link that of one above, and Spark then confuses the two. */
  @Test
  void aWaitsCopyOfARunningStageIsLinkedToNoPartOfTheQuery() throws InterruptedException {
    Dataset<Row> joined = slowJoin();
    CompletableFuture<List<Row>> rows = startSlowJoin(joined);
    List<SparkPlan> copies = List.of();
    while (copies.isEmpty()) {
      Thread.sleep(10);
      copies =
          AutoQuery.named(joined, "BloomfoldWait").stream()
              .map(wait -> wait.children().last())
              .filter(ShuffleQueryStageExec.class::isInstance)
              .toList();
    }
    latch.await();
    spark.sparkContext().cancelJobGroup("slow");
    assertThatThrownBy(rows::join).hasMessageContaining("cancelled");
    assertThat(copies)
        .allMatch(copy -> copy.logicalLink().exists(OneRowRelation.class::isInstance));
  }

  @Test
  void aQueryThatIsCancelledWhileAStageWaitsStops() throws InterruptedException {
    CompletableFuture<List<Row>> rows = startSlowJoin(slowJoin());
    latch.await();
    spark.sparkContext().cancelJobGroup("slow");
    assertThatThrownBy(rows::join).hasMessageContaining("cancelled");
  }

  @Test
  void aFailingSourceFailsTheQueryWithItsOwnError() {
    spark.conf().set(AutoQuery.AUTO, true);
    assertThatThrownBy(
            () -> spark.sql(JOIN + " AND assert_true(o_id < 0, 'no such order') IS NULL").collect())
        .hasMessageContaining("no such order");
  }
}
