package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.util.QueryExecutionListener;

/**
 * A statement that has changed a table of its own.
 *
 * @param outcome its error, if any, and then what the table shows
 * @param plans the final plans of all the queries that it ran
 */
record Statement(List<String> outcome, TestSpark.Work work, List<SparkPlan> plans) {
  static final String UPSERT =
      "MERGE INTO TARGET t USING source s ON t.k = s.k WHEN MATCHED THEN UPDATE SET *"
          + " WHEN NOT MATCHED THEN INSERT *";

  /** A statement with automatic filters, and its twin in stock Spark, with the same outcome. */
  record Twins(Statement ours, Statement stock) {
    Twins shuffleLessThan(double share) {
      assertThat(ours.work.shuffledRows.doubleValue())
          .as(ours.plans::toString)
          .isLessThan(share * stock.work.shuffledRows.get());
      return this;
    }
  }

  /**
   * Stores the view "batch", and defines "before". Both make their keys from their ids.
   *
   * @param batchId gives the id of each of a batch's rows from their number, which is called id
   */
  static void inputs(SparkSession spark, long rows, String key, String batchId, Path folder) {
    String[] columns = {"id", key + " AS k", "int(id % 3) AS p", "repeat('old', 5) AS v"};
    spark.range(0, rows, 1, 2).selectExpr(columns).createOrReplaceTempView("before");
    columns[3] = "concat('new', id) AS v";
    String path = folder.resolve("batch").toString();
    spark
        .range(0, 200, 1, 1)
        .selectExpr("id % 100 AS id")
        .selectExpr(batchId + " AS id")
        .selectExpr(columns)
        .write()
        .mode("overwrite")
        .parquet(path);
    spark.read().parquet(path).createOrReplaceTempView("batch");
  }

  static Twins compare(SparkSession spark, MergeTarget mode, String sql, Path folder) {
    return compare(spark, mode, "", folder, table -> spark.sql(sql.replace("TARGET", table)));
  }

  /** Runs a change, which is given a table's name, without filters and with them. */
  static Twins compare(
      SparkSession spark, MergeTarget mode, String layout, Path folder, Consumer<String> change) {
    Statement stock = run(spark, mode, mode.create(spark, layout, folder), false, change);
    Statement ours = run(spark, mode, mode.create(spark, layout, folder), true, change);
    List<String> other = new ArrayList<>(ours.outcome);
    other.removeAll(new HashSet<>(stock.outcome));
    assertThat(other).as("not in stock Spark's %s", stock.counts()).isEmpty();
    assertThat(ours.outcome).isEqualTo(stock.outcome);
    return new Twins(ours, stock);
  }

  private static Statement run(
      SparkSession spark, MergeTarget mode, String table, boolean auto, Consumer<String> change) {
    Set<Row> oldIds = mode.rowIds(spark, table);
    List<String> outcome = new ArrayList<>(List.of("no error"));
    Plans plans = new Plans();
    spark.conf().set(AutoQuery.AUTO, auto);
    spark.listenerManager().register(plans);
    TestSpark.Work work =
        TestSpark.Work.of(
            spark,
            () -> {
              try {
                change.accept(table);
              } catch (Exception failure) {
                outcome.set(0, kind(ExceptionUtils.getRootCause(failure)));
              }
            });
    spark.listenerManager().unregister(plans);
    spark.conf().set(AutoQuery.AUTO, false);
    spark.catalog().refreshTable(table);
    outcome.addAll(mode.describe(spark, table, oldIds));
    return new Statement(outcome, work, plans.all);
  }

  @SuppressWarnings("deprecation") // Spark 3.5 has no other name for it.
  private static String kind(Throwable error) {
    return error.getClass().getSimpleName()
        + (error instanceof SparkThrowable named ? " " + named.getErrorClass() : "");
  }

  String error() {
    return outcome.get(0);
  }

  private List<String> counts() {
    return outcome.stream().filter(line -> !line.matches("[\\[\\d].*")).toList();
  }

  /** Returns the most rows that one probe dropped. */
  long dropped() {
    return plans.stream()
        .flatMap(AutoQuery::nodes)
        .filter(node -> node.nodeName().equals("BloomfoldProbe"))
        .mapToLong(
            probe ->
                AutoQuery.sum(List.of(probe), "numInputRows")
                    - AutoQuery.sum(List.of(probe), "numOutputRows"))
        .max()
        .orElse(0);
  }

  private static final class Plans implements QueryExecutionListener {
    final List<SparkPlan> all = new CopyOnWriteArrayList<>();

    @Override
    public void onSuccess(String action, QueryExecution query, long nanos) {
      all.add(query.executedPlan());
    }

    @Override
    public void onFailure(String action, QueryExecution query, Exception failure) {
      // A query that fails may have no plan.
    }
  }
}
