package io.bloomfold.spark.internal.dedup.plan;

import io.bloomfold.spark.internal.dedup.RowFields;
import io.bloomfold.spark.internal.dedup.RowKey;
import io.bloomfold.spark.internal.input.SecondRead;
import io.bloomfold.spark.internal.input.StableExpressions;
import io.bloomfold.spark.internal.plan.AutoSettings;
import io.bloomfold.spark.internal.plan.ColumnarEngine;
import io.bloomfold.spark.internal.plan.Fallback;
import io.bloomfold.spark.internal.plan.Hint;
import io.bloomfold.spark.internal.plan.KnownSparks;
import io.bloomfold.spark.internal.plan.Label;
import io.bloomfold.spark.internal.plan.LogNames;
import io.bloomfold.spark.internal.plan.OptOut;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.slf4j.event.Level;

/** Plans a dedup or an anti join as a {@link DedupExec}, on request or where that pays. */
public final class PlanDedup extends SparkStrategy {
  /** Adaptive execution plans a node many times, and the first refusal stands. */
  private static final TreeNodeTag<String> REFUSAL = new TreeNodeTag<>("bloomfold.refusal");

  /** Adds the strategy to a session that may lack the extension. */
  public static void addTo(SparkSession spark) {
    ExperimentalMethods methods = Shim.engine(spark).experimental();
    synchronized (methods) {
      List<SparkStrategy> all = Seqs.list(methods.extraStrategies());
      if (KnownSparks.includeThisOne() && all.stream().noneMatch(PlanDedup.class::isInstance)) {
        all.add(new PlanDedup());
        methods.extraStrategies_$eq(Seqs.of(all));
      }
    }
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    Optional<SparkPlan> ours =
        Fallback.attempt("planning a dedup", () -> plan(plan), Optional.empty());
    return Seqs.of(ours.stream().toList());
  }

  private Optional<SparkPlan> plan(LogicalPlan plan) {
    if (plan instanceof ReturnAnswer
        && plan.containsPattern(TreePattern.JOIN())
        && AutoSettings.isOn(SparkSession.active())) {
      noteJoins(plan, false);
    }
    if (plan instanceof ReturnAnswer) {
      noteFileNames(plan, false);
    }
    return plan.isStreaming()
        ? Optional.empty()
        : DedupNode.of(plan).flatMap(found -> plan(plan, found));
  }

  private static void noteFileNames(LogicalPlan plan, boolean asked) {
    if (asked) {
      plan.setTagValue(REFUSAL, "a later step calls input_file_name()");
    }
    boolean below = asked || StableExpressions.asksForFile(plan);
    Seqs.list(plan.children()).forEach(child -> noteFileNames(child, below));
  }

  private static void noteJoins(LogicalPlan plan, boolean belowJoin) {
    if (belowJoin) {
      plan.setTagValue(DedupChoice.BELOW_JOIN, true);
    }
    Seqs.list(plan.children())
        .forEach(child -> noteJoins(child, belowJoin || plan instanceof Join));
  }

  private Optional<SparkPlan> plan(LogicalPlan plan, DedupNode node) {
    SparkSession spark = SparkSession.active();
    boolean wanted = DedupChoice.wantsAFilter(plan, node);
    // A columnar plug-in runs Spark's own dedup, and would fall back around any other.
    if (node.marks().contains(false)
        || OptOut.covers(plan)
        || (wanted && ColumnarEngine.of(spark) != ColumnarEngine.NONE)) {
      return plan instanceof Aggregate plain && !node.marks().isEmpty()
          ? Optional.of(unmarked(spark, plain))
          : Optional.empty();
    } else if (!wanted) {
      return Optional.empty();
    }
    if (plan.getTagValue(REFUSAL).isEmpty()) {
      DedupChoice choice = DedupChoice.of(node);
      Optional<String> obstacle = choice.obstacle();
      if (obstacle.isEmpty()) {
        return Optional.of(filtered(spark, plan, choice));
      }
      plan.setTagValue(REFUSAL, obstacle.get());
      Level level = node.isAskedFor() && !(plan instanceof Join) ? Level.WARN : Level.INFO;
      String tables = LogNames.tables(Stream.of(plan));
      DedupExec.logNoFilter(level, title(node), tables, spark.sparkContext(), obstacle.get());
    }
    if (!node.isAskedFor() || plan instanceof Join) {
      return Optional.empty();
    }
    SparkPlan plain =
        plan instanceof Filter filter
            ? new FilterExec(filter.condition(), planLater(filter.child()))
            : unmarked(spark, (Aggregate) plan);
    return Optional.of(
        new FilterExec(new Label("no filter: " + plan.getTagValue(REFUSAL).get()), plain));
  }

  private static SparkPlan unmarked(SparkSession spark, Aggregate marked) {
    List<Expression> key = Seqs.list(marked.groupingExpressions());
    key.removeIf(Hint::isMark);
    List<NamedExpression> results =
        DedupNode.replace(marked.aggregateExpressions(), DedupNode::withoutMark);
    LogicalPlan plain =
        Plans.<LogicalPlan>copy(
            marked,
            Map.of("groupingExpressions", Seqs.of(key), "aggregateExpressions", Seqs.of(results)));
    return Shim.engine(spark).sessionState().planner().Aggregation().apply(plain).head();
  }

  /**
   * The inputs are planned as the logical nodes that they are, since adaptive execution must find
   * each stage's node in the logical plan.
   */
  private SparkPlan filtered(SparkSession spark, LogicalPlan plan, DedupChoice choice) {
    DedupNode node = choice.node();
    SecondRead reads = choice.reads();
    List<Attribute> needed =
        node.results().stream()
            .flatMap(column -> Seqs.list(((Expression) column).references().toSeq()).stream())
            .toList();
    Expression hash = node.dropsRepeats() ? RowKey.hash(node.key()) : RowKey.joinHash(node.key());
    RowFields fields = RowFields.of(hash, node.key(), node.order(), needed, node.dropsRepeats());
    List<SparkPlan> inputs = new ArrayList<>();
    inputs.add(new ProjectExec(Seqs.of(fields.all()), planLater(node.rows())));
    if (fields.layout().hasOtherColumns()) {
      KeyScans.of(node.rows(), fields.ofKeys()).map(this::planLater).ifPresent(inputs::add);
    }
    boolean readsOnlyKeys = inputs.size() > 1 || !fields.layout().hasOtherColumns();
    node.history()
        .map(
            known ->
                new ProjectExec(Seqs.of(fields.ofHistory(known.key())), planLater(known.rows())))
        .ifPresent(inputs::add);
    SparkPlan dedup =
        new DedupExec(
            fields.layout(),
            node.history().isPresent(),
            new DedupExec.Notes(
                title(node),
                LogNames.tables(Stream.of(plan)),
                reads.isOrdered(),
                readsOnlyKeys && !reads.isSlow(),
                choice.followsADedup(),
                rows -> PlainDedup.run(spark, node, fields, rows)),
            Seqs.of(inputs));
    SparkPlan results = new ProjectExec(Seqs.of(node.results()), dedup);
    // A window's filter may have further conditions.
    return plan instanceof Filter filter ? new FilterExec(filter.condition(), results) : results;
  }

  private static String title(DedupNode node) {
    return "key "
        + node.key()
        + (node.order().isEmpty() ? "" : ", first by " + node.order())
        + node.history().map(known -> ", not in " + known.key()).orElse("");
  }
}
