package io.bloomfold.spark.internal.plan;

import io.bloomfold.spark.internal.shim.Seqs;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedHint;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * The hint {@code NO_BLOOMFOLD}. It tags the plan below it, and among the optimizer's rules spreads
 * the tag to all of the query and its subqueries, which Spark plans one by one.
 */
public final class OptOut extends Rule<LogicalPlan> {
  /** The name of the hint, in any letter case. */
  public static final String HINT = "no_bloomfold";

  private static final TreeNodeTag<Boolean> TAG = new TreeNodeTag<>("bloomfold.optOut");

  /** Returns what the hint stands for. */
  public static LogicalPlan resolve(UnresolvedHint hint) {
    if (hint.parameters().nonEmpty()) {
      throw new IllegalArgumentException("the hint NO_BLOOMFOLD takes no argument");
    }
    return hint.child().isStreaming() ? hint.child() : tagged(hint.child());
  }

  public static boolean covers(LogicalPlan plan) {
    return plan.exists(node -> node.getTagValue(TAG).isDefined());
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return Fallback.attempt(
        "looking for its hint", () -> isHinted(plan) ? spread(plan) : plan, plan);
  }

  static boolean isHinted(LogicalPlan plan) {
    return !plan.isStreaming()
        && (covers(plan)
            || (plan.containsPattern(TreePattern.PLAN_EXPRESSION())
                && plan.subqueriesAll().exists(OptOut::covers)));
  }

  private static LogicalPlan spread(LogicalPlan plan) {
    return inSubqueries(tagged(plan));
  }

  static LogicalPlan tagged(LogicalPlan plan) {
    return Hint.tagged(plan, TAG);
  }

  private static LogicalPlan inSubqueries(LogicalPlan plan) {
    return plan.mapChildren(OptOut::inSubqueries).mapExpressions(OptOut::inSubqueries);
  }

  /** A correlated scalar subquery is about to become a join of the main query. */
  private static Expression inSubqueries(Expression value) {
    if (!(value instanceof SubqueryExpression subquery)
        || covers(subquery.plan())
        || (subquery instanceof ScalarSubquery && subquery.isCorrelated())) {
      return value.mapChildren(OptOut::inSubqueries);
    }
    // Spark discards a copy that differs only in its tags.
    LogicalPlan rows = subquery.plan();
    return subquery.withNewPlan(new Project(Seqs.of(Seqs.list(rows.output())), spread(rows)));
  }
}
