package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.input.StableExpressions;
import io.bloomfold.spark.internal.join.exec.Marker;
import io.bloomfold.spark.internal.join.exec.ProbeExec;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.BaseSubqueryExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.adaptive.TableCacheQueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.jspecify.annotations.Nullable;

/**
 * One place in a physical plan. Spark's operators cannot stand for places: one object may occur
 * twice, none knows its parent, and a stage hides the operators inside it.
 */
final class PlanNode {
  /** The operator, or the one that it stands for if it is Comet's. */
  final SparkPlan plan;

  /** The operator as it runs. */
  final SparkPlan actual;

  final @Nullable PlanNode parent;
  final List<PlanNode> children = new ArrayList<>();

  /** The stage that runs this operator, if it has started. Such an operator cannot be changed. */
  final @Nullable ExchangeQueryStageExec stage;

  /** The stored size of all tables below. */
  final double scanBytes;

  /** What {@code BloomJoin} asks of this operator, if it is a join. */
  final Optional<JoinRequest> request;

  PlanNode(SparkPlan root) {
    this(root, null, null);
  }

  private PlanNode(
      SparkPlan plan, @Nullable PlanNode parent, @Nullable ExchangeQueryStageExec stage) {
    this.plan = CometPlans.original(plan);
    this.actual = plan;
    this.parent = parent;
    this.stage = stage;
    this.request = JoinRequest.of(this.plan);
    if (plan instanceof ExchangeQueryStageExec started) {
      children.add(new PlanNode(exchangeOf(started).children().head(), this, started));
    } else {
      Seqs.list(plan.children()).forEach(child -> children.add(new PlanNode(child, this, stage)));
    }
    scanBytes =
        children.isEmpty()
            ? table().map(table -> table.stats().sizeInBytes().doubleValue()).orElse(0.0)
            : children.stream().mapToDouble(child -> child.scanBytes).sum();
  }

  private static SparkPlan exchangeOf(ExchangeQueryStageExec stage) {
    return stage.plan() instanceof ReusedExchangeExec reused ? reused.child() : stage.plan();
  }

  /** Returns the stored size of the tables below, or of a finished stage's rows if that is less. */
  double bytesToRead() {
    if (isFinishedStage()) {
      return Math.min(
          scanBytes,
          ((ExchangeQueryStageExec) plan).getRuntimeStatistics().sizeInBytes().doubleValue());
    }
    return children.isEmpty()
        ? scanBytes
        : children.stream().mapToDouble(PlanNode::bytesToRead).sum();
  }

  /** Returns the operator, or for a stage its exchange. */
  SparkPlan operator() {
    return plan instanceof ExchangeQueryStageExec started
        ? CometPlans.original(exchangeOf(started))
        : plan;
  }

  /** Returns what a leaf reads. */
  Optional<LogicalPlan> table() {
    return plan.logicalLink().isEmpty()
        ? Optional.empty()
        : Optional.of(plan.logicalLink().get().collectLeaves().head());
  }

  /** Returns the plan that fills the cache which this operator reads. */
  Optional<SparkPlan> cachedPlan() {
    SparkPlan scan = plan instanceof TableCacheQueryStageExec started ? started.plan() : plan;
    return scan instanceof InMemoryTableScanExec cache
        ? Optional.of(cache.relation().cachedPlan())
        : Optional.empty();
  }

  /** Returns the plans that this operator runs besides its children: a cache's, and subqueries. */
  List<PlanNode> innerPlans() {
    return Stream.concat(cachedPlan().stream(), Seqs.list(plan.subqueries()).stream())
        .map(PlanNode::ofInner)
        .toList();
  }

  /** Returns the root of a cache's or a subquery's plan, as it is before adaptive execution. */
  static PlanNode ofInner(SparkPlan plan) {
    if (plan instanceof BaseSubqueryExec subquery) {
      return ofInner(subquery.child());
    }
    return plan instanceof AdaptiveSparkPlanExec adaptive
        ? ofInner(adaptive.inputPlan())
        : new PlanNode(Marker.removeAll(plan));
  }

  /** Returns whether this is a join of {@code BloomJoin} that has yet to get its probe. */
  boolean lacksRequestedProbe() {
    return request.isPresent()
        && !exists(
            node -> node.plan instanceof ProbeExec probe && probe.countsIn(request.get().metrics));
  }

  /**
   * Returns whether Comet has compiled this operator with its inputs, so that they cannot change.
   */
  boolean isNative() {
    return CometPlans.isNative(actual);
  }

  boolean isBroadcast() {
    return operator() instanceof BroadcastExchangeExec;
  }

  boolean isFinishedStage() {
    return plan instanceof ExchangeQueryStageExec started && started.isMaterialized();
  }

  /** Returns whether this operator's metrics are final. */
  boolean hasRun() {
    return stage != null && stage.isMaterialized();
  }

  /** Returns whether a later operator calls {@code input_file_name()} or its like. */
  boolean isAskedForItsFile() {
    return parent != null
        && (StableExpressions.asksForFile(parent.plan) || parent.isAskedForItsFile());
  }

  boolean isWithin(PlanNode other) {
    return this == other || (parent != null && parent.isWithin(other));
  }

  /** Returns the topmost operator of the stage that will run this one, below its exchange. */
  PlanNode stageTop() {
    return parent == null || parent.plan instanceof Exchange ? this : parent.stageTop();
  }

  /** Returns this node and all below it, those inside stages too. */
  List<PlanNode> all() {
    List<PlanNode> all = new ArrayList<>(List.of(this));
    for (int i = 0; i < all.size(); i++) {
      all.addAll(all.get(i).children);
    }
    return all;
  }

  /** Returns the scans below this node, those inside stages too. */
  Stream<PlanNode> leaves() {
    return all().stream().filter(node -> node.children.isEmpty());
  }

  /** Returns what the scans below this node read. */
  Stream<LogicalPlan> tables() {
    return leaves().flatMap(leaf -> leaf.table().stream());
  }

  /** Returns whether this node or one below it passes a test. */
  boolean exists(Predicate<PlanNode> test) {
    return all().stream().anyMatch(test);
  }

  /** Returns whether no operator below this one joins, unites or groups rows. */
  boolean isPlainScan() {
    return !exists(node -> node.children.size() > 1 || Plans.groups(node.plan));
  }

  /** Returns the plan with a change made at each place outside the stages, from the leaves up. */
  SparkPlan rewrite(BiFunction<PlanNode, SparkPlan, SparkPlan> change) {
    return change.apply(
        this,
        actual.children().isEmpty()
            ? actual
            : actual.withNewChildren(
                Seqs.of(children.stream().map(child -> child.rewrite(change)).toList())));
  }
}
