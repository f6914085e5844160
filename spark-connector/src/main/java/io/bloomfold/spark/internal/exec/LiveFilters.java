package io.bloomfold.spark.internal.exec;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.jspecify.annotations.Nullable;

/** The filters that the driver holds. Each is freed when its query ends. */
final class LiveFilters extends SparkListener {
  /**
   * By a stage's result, which its reused copies share. The keys are weak for plans that Spark runs
   * outside any query: their filters go when the plan does.
   */
  private static final Map<Object, Map<Expression, Slot>> SLOTS = new WeakHashMap<>();

  private static final Set<SparkContext> LISTENING = Collections.newSetFromMap(new WeakHashMap<>());

  /** The place of one filter. */
  static final class Slot {
    private final @Nullable String query;
    private volatile @Nullable StageFilter filter;
    private volatile boolean settled;

    private Slot(@Nullable String query) {
      this.query = query;
    }

    Optional<StageFilter> filter() {
      return Optional.ofNullable(filter);
    }

    boolean isSettled() {
      return settled;
    }

    /** A second caller waits for the first. If the build throws, the next caller tries again. */
    synchronized void settle(Supplier<Optional<StageFilter>> build) {
      if (!settled) {
        filter = build.get().orElse(null);
        settled = true;
      }
    }
  }

  private LiveFilters() {}

  static Slot slot(SparkContext context, QueryStageExec finished, Expression hash) {
    synchronized (SLOTS) {
      if (LISTENING.add(context)) {
        context.addSparkListener(new LiveFilters());
      }
      return SLOTS
          .computeIfAbsent(finished.resultOption(), stage -> new HashMap<>())
          .computeIfAbsent(
              hash, keys -> new Slot(context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY())));
    }
  }

  /** Returns the bytes that one more filter may take: half of what is left, as builds overlap. */
  static long room(long budget) {
    synchronized (SLOTS) {
      long used =
          SLOTS.values().stream()
              .flatMap(slots -> slots.values().stream())
              .mapToLong(slot -> slot.filter().map(StageFilter::bytes).orElse(0L))
              .sum();
      return Math.max(0, budget - used) / 2;
    }
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof SparkListenerSQLExecutionEnd end) {
      String query = Long.toString(end.executionId());
      List<Slot> ended = new ArrayList<>();
      synchronized (SLOTS) {
        for (Map<Expression, Slot> slots : SLOTS.values()) {
          slots.values().removeIf(slot -> query.equals(slot.query) && ended.add(slot));
        }
      }
      ended.forEach(slot -> slot.filter().ifPresent(StageFilter::free));
    }
  }
}
