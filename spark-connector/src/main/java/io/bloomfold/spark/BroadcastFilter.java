package io.bloomfold.spark;

import io.bloomfold.Filter;
import io.bloomfold.spark.internal.probe.MightContain;
import io.bloomfold.spark.internal.probe.ObjectKey;
import io.bloomfold.spark.internal.probe.Probe;
import io.bloomfold.spark.internal.sql.CountContained;
import java.io.Serializable;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.sql.Column;

/**
 * A filter that each executor fetches once. The handle is small and thread-safe, and a task's
 * closure may capture it. Get one from {@link SparkFilters#broadcast}.
 */
public final class BroadcastFilter implements Serializable, AutoCloseable {
  private static final long serialVersionUID = 1;

  private final Probe probe;

  BroadcastFilter(Probe probe) {
    this.probe = probe;
  }

  /**
   * Returns a predicate that is false where the key is null or certainly absent. It runs inside
   * whole-stage code generation. A key of the wrong type fails the query's analysis, before any
   * job. Several columns are one composite key, which is null if any part is.
   */
  public Column mightContain(Column... key) {
    return MightContain.of(SparkKeys.key(key), probe);
  }

  /**
   * Returns how many elements of an array may be in the filter, in generated code. Repeats count,
   * and nulls do not. {@link io.bloomfold.Shape#ratePerKey} gives the rate to build with.
   */
  public Column countContained(Column keys) {
    return CountContained.of(keys, probe);
  }

  /**
   * Returns a predicate for {@code JavaRDD.filter} that is false where a {@code Long}, {@code
   * Integer}, {@code Short} or {@code Byte} is null or certainly absent.
   *
   * @throws IllegalArgumentException if the filter holds another type of key
   */
  public <T extends Number> Function<T, Boolean> mightContainInteger() {
    return predicate(probe, ObjectKey.INTEGER);
  }

  /** Returns a predicate of text, as {@link #mightContainInteger()} does of integers. */
  public <T extends CharSequence> Function<T, Boolean> mightContainText() {
    return predicate(probe, ObjectKey.TEXT);
  }

  /** Returns a predicate of byte arrays, as {@link #mightContainInteger()} does of integers. */
  public Function<byte[], Boolean> mightContainBytes() {
    return predicate(probe, ObjectKey.BYTES);
  }

  private static <T> Function<T, Boolean> predicate(Probe probe, ObjectKey form) {
    probe.keyType().requireCompatible(form.keyType());
    return key -> key != null && probe.test(form.value(key));
  }

  /** Returns the filter, on the driver or in a task. */
  public Filter value() {
    return probe.filter();
  }

  /** Frees the filter everywhere. Queries that use it fail afterwards. */
  @Override
  public void close() {
    probe.destroy();
  }

  @Override
  public String toString() {
    return probe.toString();
  }
}
