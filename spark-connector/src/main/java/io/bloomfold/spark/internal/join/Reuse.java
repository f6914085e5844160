package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.join.exec.WaitExec;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BaseJoinExec;

/** Keeps filters from making equal exchanges unequal, which Spark would then run once each. */
final class Reuse {
  /** A filter that keeps this share saves more than one more scan costs. */
  private static final double STRONG = 0.05;

  private final PlanNode root;
  private final boolean prunesPartitions;
  private final Map<SparkPlan, Integer> copies = new HashMap<>();
  private final IdentityHashMap<Transfer, Double> mostKept = new IdentityHashMap<>();

  Reuse(PlanNode root) {
    this.root = root;
    this.prunesPartitions = root.plan.containsPattern(TreePattern.DYNAMIC_PRUNING_EXPRESSION());
  }

  /** Returns whether a filter that keeps a share of the rows is worth what it keeps from reuse. */
  boolean allows(Transfer transfer, double kept) {
    return kept <= mostKept.computeIfAbsent(transfer, this::mostKept);
  }

  private double mostKept(Transfer transfer) {
    // Dynamic partition pruning looks for a broadcast that equals the one that it planned.
    for (PlanNode above = transfer.site();
        prunesPartitions && above != null;
        above = above.parent) {
      if (above.isBroadcast()) {
        return -1;
      }
    }
    double most = 1;
    for (PlanNode node : transfer.path().toList()) {
      // If the join has as many copies as the exchange, then all of them get the same filter.
      if (node.plan instanceof Exchange
          && copies(node) > 1
          && copies(node) > copies(transfer.join())) {
        most = Math.min(most, node.isPlainScan() ? STRONG : -1);
      }
    }
    return most;
  }

  private int copies(PlanNode node) {
    if (copies.isEmpty()) {
      count(root.plan, false);
    }
    return copies.getOrDefault(node.plan.canonicalized(), 1);
  }

  /**
   * Counts the copies of each exchange and join. It leaves out those that a subquery filters: they
   * are reused only if this plan filters them too.
   */
  private void count(SparkPlan plan, boolean inSubquery) {
    if ((plan instanceof Exchange
            || plan instanceof ExchangeQueryStageExec
            || plan instanceof BaseJoinExec)
        && !(inSubquery && plan.exists(WaitExec.class::isInstance))) {
      copies.merge(plan.canonicalized(), 1, Integer::sum);
    }
    if (plan instanceof AdaptiveSparkPlanExec subquery) {
      count(subquery.initialPlan(), true);
    }
    Seqs.list(plan.children()).forEach(child -> count(child, inSubquery));
    Seqs.list(plan.subqueries()).forEach(subquery -> count(subquery, true));
  }
}
