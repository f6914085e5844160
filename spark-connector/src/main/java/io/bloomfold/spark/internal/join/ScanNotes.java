package io.bloomfold.spark.internal.join;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.jspecify.annotations.Nullable;

/**
 * What the rule remembers from one planning of a query to the next. The notes are tags of the
 * logical scans, which are all that stays the same object, and belong to one query alone.
 */
final class ScanNotes {
  private static final TreeNodeTag<ScanNotes> TAG = new TreeNodeTag<>("bloomfold");

  /** Spark copies tags with a plan, perhaps for another query. */
  private final LogicalPlan owner;

  private final Map<SparkPlan, ExchangeQueryStageExec> stages = new ConcurrentHashMap<>();
  private final AtomicInteger signals = new AtomicInteger();

  private volatile @Nullable Expression search;
  private final AtomicReference<Instant> waitingSince = new AtomicReference<>();

  private ScanNotes(LogicalPlan owner) {
    this.owner = owner;
  }

  /**
   * Notes the stage of an exchange. If Spark reuses a finished stage for it, it sends no event and
   * does not remember it, so that the next plan has the exchange as if it had yet to run.
   */
  static Consumer<ExchangeQueryStageExec> recorder(PlanNode place, SparkPlan exchange) {
    Optional<ScanNotes> notes = below(place).findFirst();
    return stage -> notes.ifPresent(own -> own.stages.put(exchange.canonicalized(), stage));
  }

  /** Returns the finished stage that Spark would reuse for an exchange with its probes. */
  static Optional<SparkPlan> finished(PlanNode place, SparkPlan exchange) {
    return below(place)
        .findFirst()
        .filter(notes -> !notes.stages.isEmpty())
        .map(notes -> notes.stages.get(exchange.canonicalized()))
        .filter(QueryStageExec::isMaterialized)
        .map(stage -> stage.newReuseInstance(stage.id(), exchange.output()));
  }

  /** Counts a plan that waits for no stage. Returns false if there were more than stages need. */
  static boolean allowSignal(PlanNode root) {
    int most = 2 * root.all().size();
    return below(root).mapToInt(notes -> notes.signals.incrementAndGet()).max().orElse(most) < most;
  }

  /** Notes when a site was first held back. */
  static void startWaiting(PlanNode site) {
    below(site).limit(1).forEach(notes -> notes.waitingSince.compareAndSet(null, Instant.now()));
  }

  static long waitedMillis(PlanNode site) {
    return below(site)
        .findFirst()
        .map(notes -> notes.waitingSince.get())
        .map(since -> Duration.between(since, Instant.now()).toMillis())
        .orElse(0L);
  }

  /** Notes a finished {@link FileSearch}, whose time is no wait for a filter. */
  static void searched(PlanNode scan, Expression search) {
    below(scan)
        .forEach(
            notes -> {
              notes.search = search;
              notes.waitingSince.set(null);
            });
  }

  static Optional<Expression> search(PlanNode scan) {
    return below(scan).findFirst().map(notes -> notes.search);
  }

  private static Stream<ScanNotes> below(PlanNode node) {
    return node.tables().map(ScanNotes::of);
  }

  private static synchronized ScanNotes of(LogicalPlan scan) {
    if (!scan.getTagValue(TAG).exists(notes -> notes.owner == scan)) {
      scan.setTagValue(TAG, new ScanNotes(scan));
    }
    return scan.getTagValue(TAG).get();
  }
}
