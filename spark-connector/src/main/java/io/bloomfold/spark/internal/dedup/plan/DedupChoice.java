package io.bloomfold.spark.internal.dedup.plan;

import io.bloomfold.spark.internal.dedup.RowFields;
import io.bloomfold.spark.internal.input.Repeatability;
import io.bloomfold.spark.internal.input.Rerun;
import io.bloomfold.spark.internal.input.SecondRead;
import io.bloomfold.spark.internal.input.StableExpressions;
import io.bloomfold.spark.internal.join.RowEstimates;
import io.bloomfold.spark.internal.plan.AutoSettings;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.LogicalRDD;

/**
 * Decides whether a dedup gets a filter.
 *
 * @param input the dedup's rows, with a projection in the place of each dedup there that repeats
 */
record DedupChoice(DedupNode node, LogicalPlan input, SecondRead reads) {
  /** If fewer rows pass an input's conditions, its second scan costs more than their shuffle. */
  private static final double LEAST_PASSING_SHARE = 0.25;

  /** A join can send a filter below Spark's own aggregate, and may reuse its partitioning. */
  static final TreeNodeTag<Boolean> BELOW_JOIN = new TreeNodeTag<>("bloomfold.belowJoin");

  /** Judges a dedup that wants a filter. */
  static DedupChoice of(DedupNode node) {
    LogicalPlan input = withoutDedups(node.rows());
    return new DedupChoice(node, input, new SecondRead(input));
  }

  static boolean wantsAFilter(LogicalPlan plan, DedupNode node) {
    return !node.marks().contains(false)
        && (node.isAskedFor()
            || (AutoSettings.isOn(SparkSession.active())
                && plan.getTagValue(BELOW_JOIN).isEmpty()));
  }

  /**
   * A filtered dedup of ordered rows only leaves out some positions, and the same ones each time.
   * So a dedup by text may read the result of a dedup by URL twice, as it would a projection.
   */
  private static LogicalPlan withoutDedups(LogicalPlan plan) {
    DedupNode inner = DedupNode.of(plan).orElse(null);
    if (inner == null) {
      return plan.mapChildren(DedupChoice::withoutDedups);
    }
    DedupChoice choice = of(inner);
    if (!wantsAFilter(plan, inner) || !choice.repeats()) {
      return plan;
    }
    LogicalPlan rows = new Project(Seqs.of(inner.results()), choice.input);
    if (plan instanceof Filter filter && filter.child() instanceof Window window) {
      for (Expression condition : Plans.conjuncts(filter.condition())) {
        rows = DedupNode.keepsFirst(condition, window) ? rows : new Filter(condition, rows);
      }
    }
    return rows;
  }

  private boolean repeats() {
    return obstacle().isEmpty()
        && reads.isOrdered()
        && node.history().stream()
            .allMatch(known -> Repeatability.of(known.rows()).rerun() == Rerun.SAME);
  }

  /** Returns whether the input holds a dedup, which must keep its filter if this one is to. */
  boolean followsADedup() {
    return !input.equals(node.rows());
  }

  /** Says why it gets none, or returns nothing. */
  Optional<String> obstacle() {
    return reads
        .obstacle()
        .map(reason -> "the input " + reason)
        .or(() -> RowFields.obstacle(node.key()))
        .or(this::whyKeysDiffer)
        .or(this::whyNotThisHistory)
        .or(() -> node.isAskedFor() ? Optional.empty() : whyItWouldNotPay());
  }

  private Optional<String> whyKeysDiffer() {
    boolean stable =
        Stream.concat(node.key().stream(), node.order().stream())
            .allMatch(StableExpressions::isStable);
    return stable ? Optional.empty() : Optional.of("the key may differ between reads");
  }

  private Optional<String> whyNotThisHistory() {
    return node.history()
        .filter(history -> Plans.isBroadcastable(history.rows()))
        .filter(small -> !(node.dropsRepeats() && node.isAskedFor()))
        .map(small -> "Spark broadcasts the right side, so it has no shuffle to save");
  }

  private Optional<String> whyItWouldNotPay() {
    List<LogicalPlan> tables = Seqs.list(input.collectLeaves());
    double bytes =
        tables.stream().mapToDouble(table -> table.stats().sizeInBytes().doubleValue()).sum();
    if (bytes < AutoSettings.of(SparkSession.active(), false).minScanBytes()) {
      return Optional.of(
          "the input is smaller than spark.bloomfold.auto.minScanBytes; lower that, or add the hint BLOOMFOLD");
    } else if (reads.isSlow()
        || passingShare(input, partitionColumns(tables)) < LEAST_PASSING_SHARE) {
      return Optional.of("a second scan would cost more than the shuffle");
    } else if (!reads.isOrdered() || tables.stream().anyMatch(DedupChoice::isStoredByKeys)) {
      return Optional.of("the input is joined, repartitioned or stored by some keys");
    }
    return Optional.empty();
  }

  /** A condition on partition columns leaves files unread, so that it makes no scan dearer. */
  private static double passingShare(LogicalPlan plan, Set<String> partitionColumns) {
    double share =
        Seqs.list(plan.children()).stream()
            .mapToDouble(child -> passingShare(child, partitionColumns))
            .min()
            .orElse(1);
    if (plan instanceof Filter filter) {
      for (Expression condition : Plans.conjuncts(filter.condition())) {
        if (!condition.references().forall(column -> partitionColumns.contains(column.name()))) {
          share *= RowEstimates.share(condition);
        }
      }
    }
    return share;
  }

  private static Set<String> partitionColumns(List<LogicalPlan> tables) {
    return tables.stream()
        .flatMap(table -> KeyScans.files(table).stream())
        .flatMap(files -> Stream.of(files.partitionSchema().fieldNames()))
        .collect(Collectors.toSet());
  }

  private static boolean isStoredByKeys(LogicalPlan table) {
    return (table instanceof LogicalRDD checkpoint
            && checkpoint.outputPartitioning() instanceof Expression)
        || KeyScans.files(table).filter(files -> files.bucketSpec().isDefined()).isPresent();
  }
}
