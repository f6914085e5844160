package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.join.exec.JoinProbe;
import io.bloomfold.spark.internal.join.exec.LookaheadExec;
import io.bloomfold.spark.internal.join.exec.ProbeExec;
import io.bloomfold.spark.internal.join.exec.StageFilter;
import io.bloomfold.spark.internal.plan.Fallback;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;

/**
 * Rewrites a join whose {@link Bypass} pays. This changes the logical plan, which adaptive
 * execution keeps: so once the failing rows are taken out of the shuffle, every later plan brings
 * them back.
 */
final class SplitJoins extends Rule<LogicalPlan> {

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return Fallback.attempt("sending rows around a join", () -> splitAll(plan), plan);
  }

  private LogicalPlan splitAll(LogicalPlan given) {
    LogicalPlan plan = given.mapChildren(this::splitAll);
    if (!(plan instanceof Join join)) {
      return plan;
    }
    return Bypass.on(join)
        .flatMap(bypass -> bypass.filter().map(filter -> split(join, bypass.transfer, filter)))
        .orElse(plan);
  }

  private LogicalPlan split(Join join, Transfer transfer, StageFilter filter) {
    SparkSession spark = SparkSession.active();
    LogicalPlan side = transfer.filtersLeft() ? join.left() : join.right();
    SparkPlan scan = Shim.engine(spark).sessionState().planner().plan(side).next();
    // The side may have started or been split since, and a cache must have its stage by now.
    if (!Bypass.isOneScan(scan) || scan.exists(InMemoryTableScanExec.class::isInstance)) {
      return join;
    }
    // Both branches hold the same scan, and each row passes exactly one of their probes.
    JoinProbe passing = transfer.probe(spark.sparkContext(), filter);
    JoinProbe failing = passing.inverse(spark.sparkContext());
    Function<JoinProbe, LogicalPlan> probed =
        probe ->
            new LogicalQueryStage(
                side, new ProbeExec(transfer.test(probe), batched(scan, transfer, filter, probe)));
    LogicalPlan matching = probed.apply(passing);
    LogicalPlan joined =
        join.withNewChildren(
            Seqs.of(
                transfer.filtersLeft()
                    ? List.of(matching, join.right())
                    : List.of(join.left(), matching)));
    List<NamedExpression> padded =
        Seqs.list(join.output()).stream()
            .map(column -> side.outputSet().contains(column) ? column : unmatched(join, column))
            .toList();
    JoinLog.filtered(spark.sparkContext(), transfer, filter);
    return new Union(
        Seqs.of(List.of(joined, new Project(Seqs.of(padded), probed.apply(failing)))),
        false,
        false);
  }

  private static SparkPlan batched(
      SparkPlan plan, Transfer transfer, StageFilter filter, JoinProbe probe) {
    if (plan instanceof ProjectExec || plan instanceof FilterExec) {
      return plan.mapChildren(input -> batched(input, transfer, filter, probe));
    }
    return transfer
        .batchedKey(plan, filter)
        .<SparkPlan>map(column -> new LookaheadExec(probe, column, plan))
        .orElse(plan);
  }

  private static NamedExpression unmatched(Join join, Attribute column) {
    Object value = join.joinType() instanceof ExistenceJoin ? false : null;
    return Plans.alias(new Literal(value, column.dataType()), column.name());
  }
}
