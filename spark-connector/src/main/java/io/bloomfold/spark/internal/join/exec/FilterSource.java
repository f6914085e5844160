package io.bloomfold.spark.internal.join.exec;

import io.bloomfold.BitmapFilter;
import io.bloomfold.BloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.Shape;
import io.bloomfold.internal.Access;
import io.bloomfold.spark.internal.build.JoinSizing;
import io.bloomfold.spark.internal.build.KeyRdd;
import io.bloomfold.spark.internal.build.MemoryLimits;
import io.bloomfold.spark.internal.plan.Fallback;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keys of a finished stage, of which one filter is built, however many scans use it.
 *
 * @param budget the most bytes that all filters of the application may take together
 * @param forComet whether it is for a {@link NativeProbe}
 */
public record FilterSource(
    SparkContext context,
    ExchangeQueryStageExec stage,
    StageKeys keys,
    long budget,
    JoinSettings settings,
    boolean forComet) {
  private static final Logger LOG = LoggerFactory.getLogger(FilterSource.class);

  /** Up to this many keys, the driver builds a filter faster than a shuffle of its pieces does. */
  private static final long MOST_DRIVER_KEYS = 1 << 23;

  /** A bitmap of this many bytes stays in a core's cache, however few keys it holds. */
  private static final long SMALL_BITMAP_BYTES = 1 << 20;

  /** A bitmap is exact and quicker to probe, so it may be larger than the Bloom filter. */
  private static final long BITMAP_BYTES_PER_KEY = 32;

  private static final long LARGEST_BITMAP_BYTES = 16 << 20;

  /** These give Spark's filter a rate of 0.5%. One that stays in a core's cache gets more. */
  private static final long NATIVE_BYTES_PER_KEY = 2;

  private static final long NATIVE_CACHED_BYTES = 1 << 18;

  /** Returns the filter, if it has been built. */
  public Optional<StageFilter> filter() {
    return slot().filter();
  }

  /** Returns whether the build has been tried, with or without success. */
  public boolean isSettled() {
    return slot().isSettled();
  }

  /** Returns whether the build runs no job. */
  public boolean isOnDriver() {
    return stage instanceof BroadcastQueryStageExec && !stage.supportsColumnar();
  }

  /** Builds the filter, unless that has been tried. Only the query's cancellation is thrown. */
  public void build() {
    slot().settle(this::attempt);
  }

  private LiveFilters.Slot slot() {
    return LiveFilters.slot(context, stage, keys);
  }

  private Optional<StageFilter> attempt() {
    if (stage instanceof ShuffleQueryStageExec shuffle && StageRows.mayDiffer(shuffle)) {
      LOG.info("No filter of stage {}: its rows may differ if a task runs again", stage.id());
      return Optional.empty();
    }
    return Fallback.attempt(
        "building a filter of stage " + stage.id(),
        () -> {
          long start = System.nanoTime();
          Optional<StageFilter> filter =
              make(settings.forced() ? Long.MAX_VALUE : LiveFilters.room(budget));
          filter.ifPresent(built -> built.buildMillis = (System.nanoTime() - start) / 1_000_000);
          return filter;
        },
        Optional.empty());
  }

  private Optional<StageFilter> make(long room) {
    if (isOnDriver()) {
      // Reading the keys unpacks the whole broadcast, which the driver otherwise keeps as bytes.
      return stage.getRuntimeStatistics().sizeInBytes().longValue() > budget && !settings.forced()
          ? Optional.empty()
          : onDriver(keys.read(StageRows.of((BroadcastQueryStageExec) stage), true), room);
    }
    JavaRDD<InternalRow> rows = StageRows.of(stage, context);
    long count = stage.getRuntimeStatistics().rowCount().get().longValue();
    long bytes = Math.min(room, MemoryLimits.resultBytes(context));
    if (count <= Math.min(MOST_DRIVER_KEYS, bytes / Long.BYTES)) {
      return onDriver(keys.collect(rows, true), room);
    } else if (forComet) {
      return Optional.empty();
    }
    KeyRdd values = keys.values(rows);
    Optional<Filter> filter =
        settings.bitmap().orElse(false)
            ? Optional.of(values.bitmap())
            : shape(count, room).map(values::plain);
    return filter.map(built -> StageFilter.of(context, built, keys.collect(rows, false).bounds()));
  }

  private Optional<StageFilter> onDriver(StageKeys.Portion all, long room) {
    LongSummaryStatistics stats = new LongSummaryStatistics();
    for (long[] chunk : all.values()) {
      for (long value : chunk) {
        stats.accept(value);
      }
    }
    long count = stats.getCount();
    if (forComet) {
      long bytes =
          Math.max(NATIVE_BYTES_PER_KEY * count, Math.min(NATIVE_CACHED_BYTES, 16 * count + 64));
      return bytes > room
          ? Optional.empty()
          : Optional.of(StageFilter.ofSpark(context, all.values(), bytes));
    }
    long least = count == 0 ? 0 : stats.getMin();
    long most = count == 0 ? 0 : stats.getMax();
    long worthwhile = Math.max(SMALL_BITMAP_BYTES, BITMAP_BYTES_PER_KEY * count);
    if (settings.bitmap().orElse(true)
        && (most - least) >>> 3
            < Math.min(Math.min(worthwhile, LARGEST_BITMAP_BYTES), room - Long.BYTES)) {
      return Optional.of(StageFilter.bitmap(context, all.values(), least, most, all.bounds()));
    }
    Optional<Filter> filter =
        settings.bitmap().orElse(false)
            ? Optional.of(BitmapFilter.create())
            : shape(count, room).map(BloomFilter::create);
    return filter.map(
        empty -> {
          all.values().forEach(chunk -> Access.get().addAll(empty, chunk, KeyType.INTEGER));
          return StageFilter.of(context, empty, all.bounds());
        });
  }

  /** Few keys match few rows, which false positives would then outnumber. */
  private Optional<Shape> shape(long keys, long room) {
    double fpp = settings.fpp().orElse(keys < 1 << 20 ? 0.001 : 0.01);
    return JoinSizing.shape(settings.expectedKeys().orElse(keys), fpp, room);
  }
}
