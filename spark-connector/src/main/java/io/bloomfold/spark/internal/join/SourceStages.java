package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.shim.Plans;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;

/**
 * Gives the small side of a join an exchange, if Spark needs none there: a {@code HAVING} that is
 * grouped by the join's keys, a table that is bucketed by them, or a cache. Without one, its keys
 * are known only inside the join, too late for a filter.
 */
final class SourceStages {
  /** A HAVING's exchange pays only if the join's other side is at least this share of its input. */
  private static final double OTHER_SIDE_OF_HAVING = 0.125;

  /** A whole table's pays only if the other side is this many times as large. */
  private static final double OTHER_SIDE_OF_TABLE = 8;

  private SourceStages() {}

  /** Decides by stored sizes alone, since Spark rejects a later plan that has more exchanges. */
  static SparkPlan add(PlanNode root, long minScanBytes) {
    Map<PlanNode, UnaryOperator<SparkPlan>> changes = new HashMap<>();
    for (PlanNode node : root.all()) {
      if (node.stage == null && node.plan instanceof SortMergeJoinExec join) {
        add(node, 0, JoinKeys.dropsRight(join.joinType()), minScanBytes, changes);
        add(node, 1, JoinKeys.dropsLeft(join.joinType()), minScanBytes, changes);
      }
    }
    return root.rewrite((node, plan) -> changes.getOrDefault(node, same -> same).apply(plan));
  }

  private static void add(
      PlanNode join,
      int side,
      boolean dropsOther,
      long minScanBytes,
      Map<PlanNode, UnaryOperator<SparkPlan>> changes) {
    PlanNode other = join.children.get(1 - side);
    PlanNode top = belowProjections(join.children.get(side));
    boolean hasSort = top.plan instanceof SortExec;
    PlanNode rows = hasSort ? top.children.get(0) : join.children.get(side);
    if (rows.plan.outputPartitioning() instanceof HashPartitioning partitioning
        && other.scanBytes >= minScanBytes
        && !rows.isAskedForItsFile()
        && pays(rows, other, dropsOther && hasSort)) {
      model(other)
          .ifPresent(
              model ->
                  changes.put(
                      rows,
                      plan -> {
                        SparkPlan exchange =
                            Plans.copy(
                                model, Map.of("outputPartitioning", partitioning, "child", plan));
                        return hasSort ? exchange : sorted(exchange, join.plan, side);
                      }));
    }
  }

  /** Rows that came in the join's order lose it in the exchange. */
  private static SparkPlan sorted(SparkPlan rows, SparkPlan join, int side) {
    return new SortExec(join.requiredChildOrdering().apply(side), false, rows, 0);
  }

  private static boolean pays(PlanNode rows, PlanNode other, boolean drops) {
    if (RowEstimates.isHaving(belowProjections(rows))) {
      return drops && other.scanBytes >= OTHER_SIDE_OF_HAVING * rows.scanBytes;
    }
    return !rows.exists(node -> node.operator() instanceof Exchange)
        && other.scanBytes >= OTHER_SIDE_OF_TABLE * rows.scanBytes;
  }

  private static PlanNode belowProjections(PlanNode node) {
    return node.plan instanceof ProjectExec ? belowProjections(node.children.get(0)) : node;
  }

  /** Returns a waiting exchange to copy, as the constructor differs between Spark's versions. */
  private static Optional<SparkPlan> model(PlanNode side) {
    return side.all().stream()
        .map(node -> node.plan)
        .filter(
            plan ->
                plan instanceof ShuffleExchangeExec shuffle
                    && shuffle.shuffleOrigin() instanceof ENSURE_REQUIREMENTS$)
        // A copy takes over the tags that tie an operator to the logical plan.
        .filter(plan -> plan.logicalLink().isEmpty())
        .filter(plan -> plan.getTagValue(AdaptiveSparkPlanExec.TEMP_LOGICAL_PLAN_TAG()).isEmpty())
        .findFirst();
  }
}
