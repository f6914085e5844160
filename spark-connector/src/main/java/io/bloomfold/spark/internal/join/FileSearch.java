package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.join.exec.BuildFiltersExec;
import io.bloomfold.spark.internal.join.exec.Marker;
import io.bloomfold.spark.internal.join.exec.WaitExec;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import scala.Option;

/**
 * The subquery that finds the files for Iceberg's copy-on-write to replace. It runs before any
 * stage waits for a filter, and its result goes to Iceberg once. Iceberg for Spark 3.5 and 4.0
 * refuses that result if the session has written to the table since the statement began, so a later
 * or a second hand-over would fail where stock Spark does not.
 */
final class FileSearch {
  private FileSearch() {}

  /** Returns a plan in which all stages wait for the search, if there is one still to run. */
  static Optional<SparkPlan> first(SparkPlan plan) {
    PlanNode root = new PlanNode(plan);
    List<PlanNode> leaves = root.leaves().filter(leaf -> leaf.stage == null).toList();
    List<PlanNode> scans = leaves.stream().filter(leaf -> searchOf(leaf.plan).isPresent()).toList();
    if (scans.isEmpty() || sharesComingStage(root, scans.get(0)) || !ScanNotes.allowSignal(root)) {
      return Optional.empty();
    }
    SparkPlan signal = BuildFiltersExec.signal(List.of(() -> run(scans)));
    Set<PlanNode> held = leaves.stream().map(PlanNode::stageTop).collect(Collectors.toSet());
    return Optional.of(
        root.rewrite(
            (node, rows) ->
                held.contains(node)
                    ? new WaitExec("the files to replace", rows, Option.apply(signal))
                    : rows));
  }

  /**
   * Gives scans their finished search as a bare condition, which Spark shows but does not hand to
   * the table.
   */
  static SparkPlan once(SparkPlan plan) {
    Optional<Expression> finished =
        searchOf(plan).flatMap(search -> ScanNotes.search(new PlanNode(plan)));
    return finished.isPresent()
        ? plan.mapExpressions(
            value -> value instanceof DynamicPruningExpression ? finished.get() : value)
        : plan.mapChildren(FileSearch::once);
  }

  /**
   * A stage that the search needs too delays nothing, and must run first: a {@link Bypass} cannot
   * take its filter from a stage that had finished before the statement asked for it.
   */
  private static boolean sharesComingStage(PlanNode root, PlanNode scan) {
    SparkPlan search =
        ((AdaptiveSparkPlanExec) scan.plan.subqueries().head().children().head()).executedPlan();
    PlanNode needed = new PlanNode(Marker.removeAll(search));
    return root.exists(
        node ->
            node.stage == null
                && node.operator() instanceof Exchange
                && !node.isFinishedStage()
                && needed.exists(own -> own.actual.sameResult(node.actual)));
  }

  /** An UPDATE reads its target twice, through one object of Iceberg that is narrowed for good. */
  private static void run(List<PlanNode> scans) {
    PlanNode first = scans.get(0);
    Object target = ((BatchScanExec) first.plan).scan();
    // The end of a cache's stage brings another plan, and its signal, while this one runs.
    synchronized (target) {
      if (ScanNotes.search(first).isEmpty()) {
        first.plan.execute();
        scans.stream()
            .filter(scan -> ((BatchScanExec) scan.plan).scan() == target)
            .forEach(scan -> ScanNotes.searched(scan, searchOf(first.plan).orElseThrow()));
      }
    }
  }

  private static Optional<Expression> searchOf(SparkPlan plan) {
    return ScanSources.isCopyOnWrite(plan)
            && plan instanceof BatchScanExec scan
            && scan.runtimeFilters().size() == 1
            && scan.runtimeFilters().head() instanceof DynamicPruningExpression search
        ? Optional.of(search.child())
        : Optional.empty();
  }
}
