package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.join.exec.Marker;
import io.bloomfold.spark.internal.join.exec.NativeProbe;
import io.bloomfold.spark.internal.join.exec.WaitExec;
import io.bloomfold.spark.internal.plan.AutoSettings;
import io.bloomfold.spark.internal.plan.ColumnarEngine;
import io.bloomfold.spark.internal.plan.Fallback;
import io.bloomfold.spark.internal.plan.Hint;
import io.bloomfold.spark.internal.plan.OptOut;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;

/**
 * The rule of {@code spark.bloomfold.auto}, of a hinted query and of {@code BloomJoin}. Adaptive
 * execution applies it to a query's first plan, and again whenever a stage finishes. It decides
 * anew each time, with what has been measured.
 */
public final class TransferFilters extends Rule<SparkPlan> {
  private static final String NOT_NATIVE =
      "under Comet, a filter takes only columns of integers, dates and timestamps, and sends no rows around a join";

  private final SparkSession spark;

  public TransferFilters(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public SparkPlan apply(SparkPlan given) {
    // Dynamic partition pruning plans a prepared plan once more, only to reuse its broadcast.
    SparkPlan plan = Marker.removeAll(given);
    return Fallback.attempt("planning filters", () -> withFilters(FileSearch.once(plan)), plan);
  }

  private SparkPlan withFilters(SparkPlan plan) {
    if (plan instanceof BroadcastExchangeExec
        || !plan.exists(node -> KeyAt.isJoin(CometPlans.original(node)))) {
      return plan;
    }
    boolean hinted = plan.logicalLink().exists(Hint::isHintedQuery);
    boolean everyJoin = hinted || AutoSettings.isOn(spark);
    if (!everyJoin && !plan.exists(node -> JoinRequest.of(node).isPresent())) {
      return plan;
    }
    if (plan.logicalLink().exists(OptOut::covers)) {
      new PlanNode(plan)
          .all()
          .forEach(node -> node.request.ifPresent(own -> own.decidePlain("the hint NO_BLOOMFOLD")));
      return plan;
    }
    ColumnarEngine engine = ColumnarEngine.of(spark);
    Optional<Rule<SparkPlan>> comet =
        engine == ColumnarEngine.COMET ? CometPlans.ruleAfter(this, spark) : Optional.empty();
    if (engine == ColumnarEngine.COMET && comet.isEmpty()) {
      ColumnarEngine.warnOnce(
          "Joins get no filters unless Bloomfold's extension comes before Comet's");
    }
    if (engine != ColumnarEngine.NONE && comet.isEmpty()) {
      return plan;
    }
    AutoSettings settings = AutoSettings.of(spark, hinted);
    SparkPlan filtered =
        withFilters(
            everyJoin ? SourceStages.add(new PlanNode(plan), settings.minScanBytes()) : plan,
            settings,
            everyJoin,
            comet.isPresent());
    if (filtered.exists(WaitExec.class::isInstance)) {
      filtered = FileSearch.first(plan).orElse(filtered);
    }
    return comet.isPresent() && filtered.exists(Marker.class::isInstance)
        ? CometPlans.convert(filtered, comet.get())
        : filtered;
  }

  private SparkPlan withFilters(
      SparkPlan plan, AutoSettings settings, boolean everyJoin, boolean forComet) {
    PlanNode root = new PlanNode(plan);
    SparkContext context = spark.sparkContext();
    Savings.show(context, root);
    Recomputation recomputation = new Recomputation(!forComet);
    Effects effects = new Effects();
    Function<Transfer, Optional<String>> obstacle =
        one ->
            forComet && !isNative(one)
                ? Optional.of(NOT_NATIVE)
                : obstacle(one, recomputation, effects);
    Map<PlanNode, List<Transfer>> joins = new LinkedHashMap<>();
    List<Transfer> safe = new ArrayList<>();
    for (PlanNode join : root.all()) {
      if (join.stage == null
          && !join.isNative()
          && KeyAt.isJoin(join.plan)
          && (everyJoin || join.request.isPresent())) {
        List<Transfer> all = Transfer.of(join);
        all.stream().filter(one -> obstacle.apply(one).isEmpty()).forEach(safe::add);
        joins.put(join, all);
      }
    }
    FilterPlacement placement =
        new FilterPlacement(spark, settings.maxFilterBytes(), root, recomputation, forComet);
    Schedule schedule = Schedule.of(root, safe, new Reuse(root), settings.minScanBytes(), forComet);
    Map<PlanNode, Supplier<String>> unfiltered = new LinkedHashMap<>();
    joins.forEach(
        (join, all) -> unfiltered.put(join, () -> whyNone(join, all, obstacle, schedule)));
    for (Schedule.Choice choice : schedule.needed()) {
      PlanNode join = choice.transfer().join();
      placement
          .add(choice)
          .ifPresentOrElse(
              reason -> unfiltered.replace(join, () -> reason), () -> unfiltered.remove(join));
    }
    unfiltered.forEach((join, reason) -> JoinLog.unfiltered(context, join, reason));
    SparkPlan placed = placement.plan();
    return placement
        .withReusedStages()
        .map(better -> withFilters(better, settings, everyJoin, forComet))
        .orElse(placed);
  }

  /** Comet would compute any other key in its own way, and for rows that the join never sees. */
  private static boolean isNative(Transfer transfer) {
    return !transfer.keepsRows()
        && transfer.siteKeys().stream()
            .allMatch(
                key ->
                    ScanBounds.widened(key) instanceof Attribute
                        && NativeProbe.takes(key.dataType()));
  }

  private static Optional<String> obstacle(
      Transfer transfer, Recomputation recomputation, Effects effects) {
    if (!effects.allow(transfer)) {
      return Optional.of(
          "an input has observed metrics or other effects, which a filter could change");
    }
    return recomputation
        .obstacle(transfer)
        .map(
            cause ->
                "the %s side has %s, so its keys may differ if a task runs again"
                    .formatted(transfer.filtersLeft() ? "right" : "left", cause))
        .or(() -> transfer.keepsRows() ? Bypass.obstacle(transfer) : Optional.empty());
  }

  /** Gives the reason for the larger side, which is the one that a user expects to be filtered. */
  private static String whyNone(
      PlanNode join,
      List<Transfer> all,
      Function<Transfer, Optional<String>> obstacle,
      Schedule schedule) {
    if (JoinKeys.of((BaseJoinExec) join.plan).left().isEmpty()) {
      return JoinKeys.NONE;
    } else if (Transfer.isNotIn(join.plan)) {
      return "it is a NOT IN, whose result depends on more than the matching keys; NOT EXISTS can get one";
    }
    return all.stream()
        .filter(Transfer::savesShuffle)
        .max(Comparator.comparingDouble(transfer -> transfer.site().scanBytes))
        .map(transfer -> obstacle.apply(transfer).orElseGet(() -> schedule.whyNot(transfer)))
        .orElse("Spark broadcasts a side or finds it bucketed, so there is no shuffle to save");
  }
}
