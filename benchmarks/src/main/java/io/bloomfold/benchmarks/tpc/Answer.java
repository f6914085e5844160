package io.bloomfold.benchmarks.tpc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import scala.jdk.javaapi.CollectionConverters;

/** The rows of a query, and the plans that gave them. */
record Answer(List<Row> rows, QueryExecution execution) {
  /** Sums of doubles depend on the order of their terms. */
  private static final double TOLERANCE = 1e-9;

  static Answer of(SparkSession spark, String sql) {
    Dataset<Row> query = spark.sql(sql);
    return new Answer(query.collectAsList(), query.queryExecution());
  }

  /** Counts the probes in the final plan. Those of a reused stage count once. */
  long filters() {
    return nodes(execution.executedPlan())
        .filter(node -> node.nodeName().equals("BloomfoldProbe"))
        .count();
  }

  private static Stream<SparkPlan> nodes(SparkPlan plan) {
    List<SparkPlan> below = new ArrayList<>(CollectionConverters.asJava(plan.children()));
    below.addAll(CollectionConverters.asJava(plan.subqueries()));
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      below.add(adaptive.executedPlan());
    } else if (plan instanceof QueryStageExec stage) {
      below.add(stage.plan());
    }
    return Stream.concat(Stream.of(plan), below.stream().flatMap(Answer::nodes));
  }

  /** Fails unless the other has the same multiset of rows. */
  void requireSameRows(String title, Answer other) {
    if (other.rows.size() != rows.size()) {
      throw new IllegalStateException(
          title + " gave " + other.rows.size() + " rows, not " + rows.size());
    }
    List<Integer> keys = keysOfLimit();
    Map<List<Object>, List<List<Object>>> unmatched = new HashMap<>();
    for (Row row : rows) {
      List<Object> cells = certainCells(row, keys);
      unmatched.computeIfAbsent(withoutDoubles(cells), exact -> new ArrayList<>()).add(cells);
    }
    for (Row row : other.rows) {
      List<Object> cells = certainCells(row, keys);
      List<List<Object>> alike = unmatched.getOrDefault(withoutDoubles(cells), List.of());
      Optional<List<Object>> match = alike.stream().filter(own -> close(own, cells)).findFirst();
      if (match.isEmpty()) {
        throw new IllegalStateException(title + " gave the unexpected row " + row);
      }
      alike.remove(match.get());
    }
  }

  /** The columns of an ORDER BY whose LIMIT was reached, if the rows show all of them. */
  private List<Integer> keysOfLimit() {
    if (execution.sparkPlan() instanceof TakeOrderedAndProjectExec top
        && top.limit() == rows.size()) {
      List<Attribute> output = CollectionConverters.asJava(top.output());
      List<Integer> keys =
          CollectionConverters.asJava(top.sortOrder()).stream()
              .map(order -> output.stream().map(order.child()::semanticEquals).toList())
              .map(matches -> matches.indexOf(true))
              .toList();
      return keys.contains(-1) ? List.of() : keys;
    }
    return List.of();
  }

  /** A limit may take any of the rows that tie with the last, so only their keys are certain. */
  private List<Object> certainCells(Row row, List<Integer> keys) {
    List<Object> key = cells(row, keys.stream());
    return !keys.isEmpty() && close(key, cells(rows.get(rows.size() - 1), keys.stream()))
        ? key
        : cells(row, IntStream.range(0, row.size()).boxed());
  }

  private static List<Object> cells(Row row, Stream<Integer> columns) {
    return columns.map(row::get).toList();
  }

  private static List<Object> withoutDoubles(List<Object> cells) {
    return cells.stream().map(cell -> cell instanceof Double ? Double.class : cell).toList();
  }

  private static boolean close(List<Object> these, List<Object> those) {
    return withoutDoubles(these).equals(withoutDoubles(those))
        && IntStream.range(0, these.size())
            .allMatch(
                i ->
                    !(these.get(i) instanceof Double a && those.get(i) instanceof Double b)
                        || a.equals(b)
                        || Math.abs(a - b) <= TOLERANCE * Math.max(1, Math.abs(a)));
  }
}
