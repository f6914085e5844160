package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.input.StableExpressions;
import io.bloomfold.spark.internal.shim.JavaPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.Rand;
import org.apache.spark.sql.catalyst.expressions.Randn;
import org.apache.spark.sql.catalyst.expressions.SparkPartitionID;
import org.apache.spark.sql.catalyst.expressions.Uuid;
import org.apache.spark.sql.execution.AppendColumnsExec;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.LimitExec;
import org.apache.spark.sql.execution.ObjectConsumerExec;
import org.apache.spark.sql.execution.ObjectProducerExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SampleExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.aggregate.UpdatingSessionsExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.python.EvalPythonExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;

/**
 * Keeps filters away from what a query does besides giving rows, such as counting them.
 *
 * <p>A probe changes more than the rows between it and its join. If it leaves a stage empty,
 * adaptive execution drops each join above, with all of its inputs: in {@code a JOIN b JOIN
 * c.observe(...)}, a filter of {@code b} that empties {@code a} would lose the metrics of {@code
 * c}. Above the topmost join, the rows are stock Spark's. A join that keeps the rows of the
 * filter's source is never dropped, so there only the filtered side changes.
 */
final class Effects {
  /** Expressions that are not deterministic, and yet only give a value. */
  private static final List<Class<?>> HARMLESS =
      List.of(
          InputFileBlockLength.class,
          InputFileBlockStart.class,
          InputFileName.class,
          MonotonicallyIncreasingID.class,
          Rand.class,
          Randn.class,
          SparkPartitionID.class,
          Uuid.class);

  /** Operators that only give rows. That of {@code observe} is not among them. */
  private static final List<Class<?>> PURE =
      List.of(
          AQEShuffleReadExec.class,
          AppendColumnsExec.class,
          BaseAggregateExec.class,
          BaseJoinExec.class,
          BroadcastExchangeExec.class,
          CoalesceExec.class,
          ColumnarToRowExec.class,
          ExchangeQueryStageExec.class,
          ExpandExec.class,
          FilterExec.class,
          GenerateExec.class,
          InputAdapter.class,
          JavaPlan.class,
          LimitExec.class,
          ObjectConsumerExec.class,
          ObjectProducerExec.class,
          ProjectExec.class,
          SampleExec.class,
          ShuffleExchangeExec.class,
          SortExec.class,
          TakeOrderedAndProjectExec.class,
          UnionExec.class,
          UpdatingSessionsExec.class,
          WholeStageCodegenExec.class,
          WindowExec.class,
          WindowGroupLimitExec.class);

  private final Map<PlanNode, List<PlanNode>> below = new HashMap<>();

  /** Returns whether a filter leaves all effects as they are. */
  boolean allow(Transfer transfer) {
    PlanNode top = transfer.join();
    for (PlanNode above = top; above != null; above = above.parent) {
      top = above.children.size() > 1 && !(above.plan instanceof UnionExec) ? above : top;
    }
    if (transfer.keepsSourceRows()) {
      top = transfer.join().children.get(transfer.filtersLeft() ? 0 : 1);
    }
    // An expression has had its effect once its stage has run, as the source has before any probe.
    // An operator's effect may be read from the final plan, so it must stay there.
    return below
        .computeIfAbsent(top, join -> join.all().stream().filter(Effects::mayHaveOne).toList())
        .stream()
        .allMatch(node -> !hidesOne(node) && (node.hasRun() || node.isWithin(transfer.source())));
  }

  private static boolean mayHaveOne(PlanNode node) {
    return hidesOne(node) || node.plan.expressions().exists(whole -> whole.exists(Effects::isOne));
  }

  private static boolean hidesOne(PlanNode node) {
    return (!node.children.isEmpty() && !isPure(node.plan))
        || node.innerPlans().stream().anyMatch(inner -> inner.exists(Effects::mayHaveOne));
  }

  /** Spark may call a user's function any number of times, unless it is marked otherwise. */
  private static boolean isPure(SparkPlan plan) {
    return PURE.stream().anyMatch(type -> type.isInstance(plan))
        || plan.getClass().getPackageName().equals(EvalPythonExec.class.getPackageName());
  }

  private static boolean isOne(Expression part) {
    return StableExpressions.isNondeterministic(part)
        && HARMLESS.stream().noneMatch(type -> type.isInstance(part));
  }
}
