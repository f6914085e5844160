package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.join.exec.BuildFiltersExec;
import io.bloomfold.spark.internal.join.exec.FilterSource;
import io.bloomfold.spark.internal.join.exec.JoinProbe;
import io.bloomfold.spark.internal.join.exec.LookaheadExec;
import io.bloomfold.spark.internal.join.exec.Marker;
import io.bloomfold.spark.internal.join.exec.NativeProbe;
import io.bloomfold.spark.internal.join.exec.ProbeExec;
import io.bloomfold.spark.internal.join.exec.SourceExec;
import io.bloomfold.spark.internal.join.exec.StageFilter;
import io.bloomfold.spark.internal.join.exec.StageKeys;
import io.bloomfold.spark.internal.join.exec.WaitExec;
import io.bloomfold.spark.internal.probe.EqualityHash;
import io.bloomfold.spark.internal.probe.MightContain;
import io.bloomfold.spark.internal.shim.Plans;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.adaptive.TableCacheQueryStageExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Puts the chosen filters into a plan: a probe where one is built, and else a wait. */
final class FilterPlacement {
  private final SparkSession spark;
  private final long budget;
  private final PlanNode root;
  private final Recomputation recomputation;
  private final boolean forComet;

  private final Map<PlanNode, ScanBounds> scans = new HashMap<>();
  private final Map<PlanNode, List<UnaryOperator<SparkPlan>>> probes = new HashMap<>();
  private final Map<PlanNode, List<Expression>> probedKeys = new HashMap<>();
  private final Map<PlanNode, List<Transfer>> awaited = new LinkedHashMap<>();
  private final Map<PlanNode, SparkPlan> builds = new LinkedHashMap<>();
  private final Map<PlanNode, SparkPlan> reused = new HashMap<>();
  private @Nullable SparkPlan nextEvent;
  private boolean idle;

  FilterPlacement(
      SparkSession spark,
      long budget,
      PlanNode root,
      Recomputation recomputation,
      boolean forComet) {
    this.forComet = forComet;
    this.recomputation = recomputation;
    this.spark = spark;
    this.budget = budget;
    this.root = root;
  }

  /** Puts a filter into the plan, or has its stage wait for it. Else it says why there is none. */
  Optional<String> add(Schedule.Choice choice) {
    Transfer transfer = choice.transfer();
    if (transfer.source().isFinishedStage()) {
      FilterSource source = source(transfer);
      if (source.isOnDriver()) {
        source.build();
      }
      if (source.isSettled() && source.filter().isEmpty()) {
        return Optional.of(
            "its filter would exceed spark.bloomfold.auto.maxFilterBytes, or could not be built, which an earlier line would explain");
      } else if (source.isSettled() && !transfer.keepsRows()) {
        probe(choice, source.filter().orElseThrow());
        return Optional.empty();
      } else if (transfer.keepsRows()) {
        Optional<String> refusal = Bypass.of(transfer, source).refusal();
        if (refusal.isPresent()) {
          return refusal;
        }
      }
    }
    if (spark.sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY()) != null) {
      ScanNotes.startWaiting(transfer.site());
    }
    awaited.computeIfAbsent(transfer.site().stageTop(), top -> new ArrayList<>()).add(transfer);
    return Optional.empty();
  }

  SparkPlan plan() {
    // A stage's filters are built only when all sources are there, as the last may make one
    // needless.
    awaited.forEach(
        (top, transfers) -> {
          if (transfers.stream().allMatch(transfer -> transfer.source().isFinishedStage())) {
            builds.put(top, BuildFiltersExec.signal(transfers.stream().map(this::build).toList()));
          }
        });
    SparkPlan plan = root.rewrite(this::change);
    // Each of these signals leads to another plan, so their number is limited.
    boolean stalled = (idle || !builds.isEmpty()) && !ScanNotes.allowSignal(root);
    return stalled ? Marker.removeAll(plan) : plan;
  }

  /** Returns the given plan with stages for the sources that {@link #plan} found to be finished. */
  Optional<SparkPlan> withReusedStages() {
    return reused.isEmpty() ? Optional.empty() : Optional.of(root.rewrite(reused::getOrDefault));
  }

  private SparkPlan change(PlanNode node, SparkPlan given) {
    SparkPlan plan = scans.containsKey(node) ? scans.get(node).plan() : given;
    plan =
        LateNullTests.around(
            plan, probedKeys.getOrDefault(node, List.of()), rows -> probed(node, rows));
    List<Transfer> transfers = awaited.get(node);
    plan = node.plan instanceof Exchange ? marked(node, plan) : plan;
    if (transfers == null) {
      return plan;
    }
    SparkPlan signal = builds.get(node);
    if (signal == null
        && !transfers.stream()
            .map(Transfer::source)
            .allMatch(source -> source.isFinishedStage() || source.isWithin(node))) {
      signal = nextEvent();
    }
    String names = transfers.stream().map(Transfer::toString).collect(Collectors.joining(", "));
    SparkPlan wait = new WaitExec(names, plan, Option.apply(signal));
    if (node.parent == null) {
      // Dynamic partition pruning asks the root of its subquery for the link to the logical plan.
      wait.copyTagsFrom(node.plan);
    }
    return wait;
  }

  private SparkPlan probed(PlanNode site, SparkPlan rows) {
    SparkPlan plan = rows;
    for (UnaryOperator<SparkPlan> step : probes.getOrDefault(site, List.of())) {
      plan = step.apply(plan);
    }
    return plan;
  }

  private SparkPlan marked(PlanNode node, SparkPlan exchange) {
    String keys =
        awaited.values().stream()
            .flatMap(List::stream)
            .filter(transfer -> transfer.source() == node)
            .map(transfer -> transfer.sourceKeys().toString())
            .distinct()
            .collect(Collectors.joining(", "));
    if (keys.isEmpty()) {
      return exchange;
    }
    ScanNotes.finished(node, exchange).ifPresent(stage -> reused.put(node, stage));
    return new SourceExec(keys, exchange, ScanNotes.recorder(node, exchange));
  }

  /** Returns something that is sure to finish: a running stage, a build, or else an empty build. */
  private SparkPlan nextEvent() {
    if (nextEvent == null) {
      nextEvent =
          running(ExchangeQueryStageExec.class)
              .map(BuildFiltersExec::signalOf)
              .or(() -> builds.values().stream().findFirst())
              .or(() -> running(TableCacheQueryStageExec.class).map(BuildFiltersExec::signalAfter))
              .orElseGet(this::idleSignal);
    }
    return nextEvent;
  }

  private <S extends QueryStageExec> Optional<S> running(Class<S> kind) {
    return root.all().stream()
        .filter(node -> node.stage == null && kind.isInstance(node.plan))
        .map(node -> kind.cast(node.plan))
        .filter(stage -> !stage.isMaterialized())
        .findFirst();
  }

  private SparkPlan idleSignal() {
    idle = true;
    return BuildFiltersExec.signal(List.of());
  }

  private Runnable build(Transfer transfer) {
    FilterSource source = source(transfer);
    if (!transfer.keepsRows()) {
      return source::build;
    }
    Bypass bypass = Bypass.of(transfer, source);
    return () -> bypass.prepare(spark);
  }

  private FilterSource source(Transfer transfer) {
    ExchangeQueryStageExec stage = (ExchangeQueryStageExec) transfer.source().plan;

    List<Expression> keys =
        transfer.sourceKeys().stream().map(key -> Plans.bind(key, stage)).toList();
    return new FilterSource(
        spark.sparkContext(),
        stage,
        forComet
            ? new StageKeys(EqualityHash.orNull(NativeProbe.hash(keys)), List.of())
            : new StageKeys(JoinKeys.hash(keys), keys),
        budget,
        transfer.settings(),
        forComet);
  }

  private void probe(Schedule.Choice choice, StageFilter filter) {
    Transfer transfer = choice.transfer();
    boolean whole = transfer.keepsGroupsWhole();
    boolean mayPause =
        !whole
            && !forComet
            && !transfer.settings().forced()
            && recomputation.keepsOrder(transfer.site());
    JoinProbe exact = transfer.probe(spark.sparkContext(), filter);
    JoinProbe probe = mayPause ? exact.pausingAbove(transfer.settings().maxPassRate()) : exact;
    MightContain test = transfer.test(probe);
    JoinLog.filtered(spark.sparkContext(), transfer, filter);
    List<UnaryOperator<SparkPlan>> steps =
        probes.computeIfAbsent(transfer.site(), site -> new ArrayList<>());
    if (forComet) {
      // Comet has its own reader, whose use of bounds has not been tested.
      steps.add(
          rows ->
              NativeProbe.replace(new ProbeExec(test, choice.causes(), rows), transfer.siteKeys()));
      return;
    }
    steps.add(rows -> new ProbeExec(test, choice.causes(), rows));
    probedKeys
        .computeIfAbsent(transfer.site(), site -> new ArrayList<>())
        .addAll(transfer.siteKeys());
    PlanNode scan = ScanBounds.scanOf(transfer.site()).orElse(null);
    if (scan != null) {
      if (steps.size() == 1) {
        transfer
            .batchedKey(scan.plan, filter)
            .ifPresent(
                column ->
                    probes
                        .computeIfAbsent(scan, node -> new ArrayList<>())
                        .add(0, rows -> new LookaheadExec(probe, column, rows)));
      }
      ScanBounds bounds = scans.computeIfAbsent(scan, ScanBounds::new);
      for (int i = 0; i < transfer.siteKeys().size(); i++) {
        Optional<Expression> taken = bounds.add(transfer.siteKeys().get(i), filter.bounds().get(i));
        if (whole) {
          // A scan skips only some rows outside the bounds. If a Bloom filter passed the others,
          // their group would arrive incomplete.
          taken.ifPresent(bound -> steps.add(rows -> new FilterExec(bound, rows)));
        }
      }
    }
  }
}
