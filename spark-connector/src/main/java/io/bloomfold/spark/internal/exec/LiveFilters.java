package io.bloomfold.spark.internal.exec;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.jspecify.annotations.Nullable;

/** The filters that the driver holds. Each is freed when its query ends. */
final class LiveFilters {
  /**
   * By a stage's result, which its reused copies share. The keys are weak for plans that Spark runs
   * outside any query: their filters go when the plan does.
   */
  private static final Map<Object, Map<Expression, Slot>> SLOTS = new WeakHashMap<>();

  /** The place of one filter. */
  static final class Slot {

    private volatile @Nullable StageFilter filter;
    private volatile boolean settled;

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
      Map<Expression, Slot> slots =
          SLOTS.computeIfAbsent(finished.resultOption(), stage -> new HashMap<>());
      return slots.computeIfAbsent(
          hash,
          keys -> {
            Slot slot = new Slot();
            QueryEnd.then(context, () -> free(slots, hash, slot));
            return slot;
          });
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

  private static void free(Map<Expression, Slot> slots, Expression hash, Slot slot) {
    synchronized (SLOTS) {
      slots.remove(hash);
    }
    slot.filter().ifPresent(StageFilter::free);
  }
}
