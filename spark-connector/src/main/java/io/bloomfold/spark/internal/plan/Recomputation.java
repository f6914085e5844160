package io.bloomfold.spark.internal.plan;

import io.bloomfold.spark.internal.exec.DedupExec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.OffsetWindowFunction;
import org.apache.spark.sql.catalyst.expressions.RankLike;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.CentralMomentAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.execution.LimitExec;
import org.apache.spark.sql.execution.SampleExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.TableCacheQueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;

/**
 * Spark computes a lost part of a shuffle again. If that gave other keys, a filter of the first
 * ones would have dropped rows that now match. A broadcast is never computed again.
 */
final class Recomputation {
  private static final List<Class<?>> ORDERLESS =
      List.of(
          Average.class,
          CentralMomentAgg.class,
          Count.class,
          Max.class,
          Min.class,
          RankLike.class,
          Sum.class);

  private final Map<PlanNode, Boolean> known = new HashMap<>();

  /** Returns whether an exchange keeps the rows that it first gave. */
  boolean keepsRows(PlanNode node) {
    Boolean keeps = known.get(node);
    if (keeps == null) {
      keeps =
          node.isBroadcast() || (repeats(node) && node.children.stream().allMatch(this::keepsRows));
      known.put(node, keeps);
    }
    return keeps;
  }

  private boolean repeats(PlanNode node) {
    SparkPlan plan = node.plan;
    if (plan instanceof LimitExec
        || plan instanceof TakeOrderedAndProjectExec
        || plan instanceof SampleExec
        || (plan instanceof DedupExec dedup && dedup.choosesRows())) {
      return false;
    } else if (plan instanceof TableCacheQueryStageExec stage) {
      return repeats(new PlanNode(stage.plan()));
    } else if (plan instanceof InMemoryTableScanExec cache) {
      SparkPlan source = cache.relation().cachedPlan();
      return keepsRows(
          new PlanNode(
              source instanceof AdaptiveSparkPlanExec adaptive ? adaptive.inputPlan() : source));
    }
    return plan.expressions()
        .forall(whole -> whole.deterministic() && !whole.exists(Recomputation::dependsOnOrder));
  }

  private static boolean dependsOnOrder(Expression part) {
    return part instanceof OffsetWindowFunction
        || (part instanceof AggregateFunction
            && ORDERLESS.stream().noneMatch(type -> type.isInstance(part)));
  }
}
