package io.bloomfold.spark.internal.guard;

import io.bloomfold.spark.internal.shim.Shim;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.ResolvedHint;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a dataset gives the same rows each time it is read. A filter built from one read
 * and applied to another would lose rows otherwise. Only what is known to repeat is accepted.
 */
public final class Repeatable {
  private static final Set<Class<? extends LogicalPlan>> ROW_BY_ROW =
      Set.of(
          Filter.class,
          Generate.class,
          LocalRelation.class,
          OneRowRelation.class,
          Project.class,
          Range.class,
          Repartition.class,
          RepartitionByExpression.class,
          ResolvedHint.class,
          SubqueryAlias.class,
          Union.class,
          View.class);

  private final List<String> obstacles = new ArrayList<>();
  private boolean dependsOnPlanningTime;

  public Repeatable(Dataset<?> dataset) {
    if (dataset.isStreaming()) {
      obstacles.add("a stream");
    }
    LogicalPlan plan = dataset.queryExecution().analyzed();
    dependsOnPlanningTime = plan.containsPattern(TreePattern.CURRENT_LIKE());
    visit(plan);
  }

  /** Returns the first part of the plan that may differ between reads, if there is one. */
  public @Nullable String obstacle() {
    return obstacles.isEmpty() ? null : obstacles.get(0);
  }

  /** Fixes what Spark decides anew for each query: the time, and the files of a table. */
  public <T> Dataset<T> pin(Dataset<T> dataset) {
    return dependsOnPlanningTime ? Shim.planOnce(dataset) : dataset;
  }

  private void visit(LogicalPlan plan) {
    if (plan instanceof LogicalRelation scan && scan.relation() instanceof HadoopFsRelation files) {
      dependsOnPlanningTime |=
          scan.catalogTable().isDefined() || !(files.location() instanceof InMemoryFileIndex);
    } else if (!ROW_BY_ROW.contains(plan.getClass()) && !isCheckpoint(plan)) {
      obstacles.add(plan.nodeName());
    }
    Shim.list(plan.expressions()).forEach(this::visit);
    Shim.list(plan.children()).forEach(this::visit);
  }

  private void visit(Expression expression) {
    Shim.list(expression.children()).forEach(this::visit);
    // Spark takes a user's function to be deterministic unless told otherwise, and many are not.
    if (!expression.deterministic()
        || expression instanceof UserDefinedExpression
        || expression instanceof PlanExpression) {
      obstacles.add(expression.prettyName());
    }
  }

  private static boolean isCheckpoint(LogicalPlan plan) {
    return plan instanceof LogicalRDD scan && scan.rdd().isCheckpointed();
  }
}
