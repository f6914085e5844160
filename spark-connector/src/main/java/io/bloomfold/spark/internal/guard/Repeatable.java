package io.bloomfold.spark.internal.guard;

import io.bloomfold.spark.internal.shim.Shim;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.expressions.Cast;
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
import org.apache.spark.sql.types.DatetimeType;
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
  private final String corruptRecordColumn;
  private boolean dependsOnPlanningTime;

  public Repeatable(Dataset<?> dataset) {
    corruptRecordColumn = dataset.sparkSession().conf().get("spark.sql.columnNameOfCorruptRecord");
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

  /**
   * Fixes what Spark decides anew for each query: the time, a table's files, the columns to parse.
   */
  public <T> Dataset<T> pin(Dataset<T> dataset) {
    return dependsOnPlanningTime ? Shim.planOnce(dataset) : dataset;
  }

  private void visit(LogicalPlan plan) {
    if (plan instanceof LogicalRelation scan && scan.relation() instanceof HadoopFsRelation files) {
      dependsOnPlanningTime |=
          scan.catalogTable().isDefined()
              || !(files.location() instanceof InMemoryFileIndex)
              || reportsCorruptRecords(files);
    } else if (!ROW_BY_ROW.contains(plan.getClass()) && !isCheckpoint(plan)) {
      obstacles.add(plan.nodeName());
    }
    Shim.list(plan.expressions()).forEach(this::visit);
    Shim.list(plan.children()).forEach(this::visit);
  }

  private void visit(Expression expression) {
    Shim.list(expression.children()).forEach(this::visit);
    // The optimizer turns a literal such as 'now' or 'today' into the time of each query.
    dependsOnPlanningTime |=
        expression instanceof Cast cast
            && cast.dataType() instanceof DatetimeType
            && cast.child().foldable()
            && !Shim.list(cast.child().collectLeaves()).stream()
                .allMatch(leaf -> leaf.toString().matches("\\d.*"));
    // Spark takes a user's function to be deterministic unless told otherwise, and many are not.
    if (!expression.deterministic()
        || expression instanceof UserDefinedExpression
        || expression instanceof PlanExpression) {
      obstacles.add(expression.prettyName());
    }
  }

  /** Whether a record counts as corrupt depends on which of its columns a query parses. */
  private boolean reportsCorruptRecords(HadoopFsRelation files) {
    return files.options().keys().exists("columnNameOfCorruptRecord"::equalsIgnoreCase)
        || Stream.of(files.dataSchema().fieldNames())
            .anyMatch(corruptRecordColumn::equalsIgnoreCase);
  }

  private static boolean isCheckpoint(LogicalPlan plan) {
    return plan instanceof LogicalRDD scan && scan.rdd().isCheckpointed();
  }
}
