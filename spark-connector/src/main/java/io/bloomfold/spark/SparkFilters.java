package io.bloomfold.spark;

import io.bloomfold.BitmapFilter;
import io.bloomfold.BloomFilter;
import io.bloomfold.CounterOverflowException;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.OverflowPolicy;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.internal.Health;
import io.bloomfold.internal.build.Recipe;
import io.bloomfold.internal.sizing.Require;
import io.bloomfold.spark.internal.build.FilterChanges;
import io.bloomfold.spark.internal.build.KeyRdd;
import io.bloomfold.spark.internal.probe.Probe;
import java.util.function.Function;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Builds and changes filters in parallel, and broadcasts them. A plain or counting filter built
 * here equals one of the same shape and keys built in a single JVM.
 *
 * <p>Every build reads its input once. One that sizes itself caches eight bytes a row on the
 * executors meanwhile. A filter that ends overfilled, or with overflowed counters, logs a warning.
 * A bad rate, or a shape too large for the driver, is refused with an {@link
 * IllegalArgumentException}.
 */
public final class SparkFilters {
  private static final Logger LOG = LoggerFactory.getLogger(SparkFilters.class);

  private SparkFilters() {}

  /** Builds a filter of a column that keeps the rate {@code fpp}, sized for its distinct keys. */
  public static BloomFilter bloom(Dataset<?> dataset, String column, double fpp) {
    return bloom(SparkKeys.of(dataset, column), fpp);
  }

  /** Builds a filter that keeps the rate {@code fpp}, sized for the distinct keys. */
  public static BloomFilter bloom(SparkKeys keys, double fpp) {
    return (BloomFilter) sized(keys, fpp, Recipe::plain);
  }

  /** Builds a filter of a given shape, such as {@code Shape.of(expectedKeys, fpp)}. */
  public static BloomFilter bloom(SparkKeys keys, Shape shape) {
    return checked(keys.run(rdd -> rdd.plain(shape)));
  }

  /** Builds a counting filter sized for the distinct keys, with 4-bit counters that stick. */
  public static CountingBloomFilter counting(SparkKeys keys, double fpp) {
    return counting(keys, fpp, 4, OverflowPolicy.STICK);
  }

  /**
   * Builds a counting filter sized for the distinct keys. Every row counts.
   *
   * @throws CounterOverflowException if a counter is too small under {@link OverflowPolicy#THROW}
   */
  public static CountingBloomFilter counting(
      SparkKeys keys, double fpp, int counterBits, OverflowPolicy policy) {
    return (CountingBloomFilter)
        checked(sized(keys, fpp, shape -> Recipe.counting(shape, counterBits, policy)));
  }

  /**
   * Builds a counting filter of a given shape. Every row counts.
   *
   * @throws CounterOverflowException if a counter is too small under {@link OverflowPolicy#THROW}
   */
  public static CountingBloomFilter counting(
      SparkKeys keys, Shape shape, int counterBits, OverflowPolicy policy) {
    Recipe recipe = Recipe.counting(shape, counterBits, policy);
    return (CountingBloomFilter) checked(keys.run(rdd -> rdd.build(recipe)));
  }

  /** Builds a scalable filter that starts with room for just these keys. */
  public static ScalableBloomFilter scalable(SparkKeys keys, double fpp) {
    return scalable(keys, ScalableBloomFilter.builder(1, Require.rate(fpp)));
  }

  /**
   * Builds a scalable filter with the builder's settings. It starts with room for the builder's
   * initial keys, or for these keys if they are more.
   */
  public static ScalableBloomFilter scalable(SparkKeys keys, ScalableBloomFilter.Builder settings) {
    return keys.run(rdd -> rdd.scalable(settings));
  }

  /**
   * Builds an exact filter.
   *
   * @throws IllegalArgumentException if the keys are not integers
   */
  public static BitmapFilter bitmap(SparkKeys keys) {
    return keys.run(KeyRdd::bitmap);
  }

  /**
   * Adds keys to a filter of any kind, and returns that filter. If it fails, none is added. A
   * scalable filter grows as it needs to and keeps its rate. Any other equals the result of adding
   * the keys one by one. The driver holds about one more filter meanwhile.
   *
   * @throws IllegalArgumentException if the filter holds another type of key
   * @throws IllegalStateException if a scalable filter would pass its memory cap, or a counter
   *     refuses a key
   */
  public static <F extends Filter> F addAll(F filter, SparkKeys keys) {
    return checked(keys.run(rdd -> new FilterChanges(rdd).addTo(filter)));
  }

  /**
   * Removes one count for each key, or none at all, and returns the number of keys. The executors
   * count them, and the driver holds about one more filter meanwhile. Stuck counters stay stuck.
   *
   * @throws IllegalArgumentException if the filter holds another type of key, or any key is
   *     certainly absent. Then others may be false positives, whose removal would erase real keys.
   */
  public static long removeAll(CountingBloomFilter filter, SparkKeys keys) {
    return remove(filter, keys, false);
  }

  /**
   * Like {@link #removeAll}, but skips the keys that are certainly absent, and returns how many
   * were not. If there are any, the driver holds all keys, at eight bytes each. <b>Each false
   * positive among the rest can erase other keys.</b>
   */
  public static long removeSkippingAbsent(CountingBloomFilter filter, SparkKeys keys) {
    return remove(filter, keys, true);
  }

  static long remove(CountingBloomFilter filter, SparkKeys keys, boolean skipAbsent) {
    long removed = keys.run(rdd -> new FilterChanges(rdd).removeFrom(filter, skipAbsent));
    checked(filter);
    return removed;
  }

  /** Broadcasts a filter. Do not change the filter afterwards. */
  public static BroadcastFilter broadcast(SparkSession spark, Filter filter) {
    return new BroadcastFilter(Probe.broadcast(spark.sparkContext(), filter));
  }

  /** Broadcasts a filter, for a program that has no session. */
  public static BroadcastFilter broadcast(JavaSparkContext context, Filter filter) {
    return new BroadcastFilter(Probe.broadcast(context.sc(), filter));
  }

  private static Filter sized(SparkKeys keys, double fpp, Function<Shape, Recipe> recipe) {
    // Refuses bad settings before any job runs.
    recipe.apply(Shape.of(0, fpp)).requireRoom();
    return keys.run(
        rdd -> rdd.counted(stats -> rdd.build(recipe.apply(Shape.of(stats.distinctBound(), fpp)))));
  }

  private static <F extends Filter> F checked(F filter) {
    Health.warnings(filter).forEach(LOG::warn);
    return filter;
  }
}
