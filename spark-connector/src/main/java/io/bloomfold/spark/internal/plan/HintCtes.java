package io.bloomfold.spark.internal.plan;

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * Spreads the tags of hints to a query's common table expressions while it is analyzed. The
 * optimizer first inlines those, and may drop every tagged node before a rule of ours has run.
 */
public final class HintCtes extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.CTE()) || !plan.resolved()) {
      return plan;
    }
    return new SpreadHint().apply(OptOut.isHinted(plan) ? OptOut.tagged(plan) : plan);
  }
}
