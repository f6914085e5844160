package io.bloomfold.spark;

import io.bloomfold.Filter;
import io.bloomfold.spark.internal.probe.MightContain;
import io.bloomfold.spark.internal.probe.Probe;
import java.io.Serializable;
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
   * job.
   */
  public Column mightContain(Column key) {
    return MightContain.of(key, probe);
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
