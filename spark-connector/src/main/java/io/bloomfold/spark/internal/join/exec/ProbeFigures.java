package io.bloomfold.spark.internal.join.exec;

import static java.util.Objects.requireNonNull;

import io.bloomfold.spark.internal.shim.Plans;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/** What the driver shows of one probe in the SQL tab. Tasks count only {@link ProbeMetrics}. */
public final class ProbeFigures {
  private final SparkContext context;
  private final long waitedMillis;
  private final boolean savesShuffle;
  private final Map<String, SQLMetric> metrics = new HashMap<>();
  private final AtomicBoolean started = new AtomicBoolean();
  private final AtomicBoolean finished = new AtomicBoolean();

  public ProbeFigures(SparkContext context, long waitedMillis, boolean savesShuffle) {
    this.context = context;
    this.waitedMillis = waitedMillis;
    this.savesShuffle = savesShuffle;
  }

  public boolean savesShuffle() {
    return savesShuffle;
  }

  /** They are made on first use, since the next plan replaces most probes before they run. */
  synchronized Map<String, SQLMetric> metrics() {
    if (metrics.isEmpty()) {
      metrics.put("filterSize", SQLMetrics.createSizeMetric(context, "filter size", -1));
      metrics.put("buildTime", SQLMetrics.createTimingMetric(context, "time to build", -1));
      metrics.put("waitTime", SQLMetrics.createTimingMetric(context, "time waited", -1));
      metrics.put("skippedFiles", SQLMetrics.createMetric(context, "number of files skipped"));
      metrics.put(
          "savedBytes", SQLMetrics.createSizeMetric(context, "estimated shuffle saved", -1));
    }
    return metrics;
  }

  /** The SQL tab would add up a figure that is sent twice. */
  void start(StageFilter filter, long skippedFiles) {
    if (!started.getAndSet(true)) {
      show("filterSize", filter.bytes());
      show("buildTime", filter.buildMillis);
      show("waitTime", waitedMillis);
      show("skippedFiles", skippedFiles);
    }
  }

  /** Takes the bytes that the dropped rows would have added to their stage, the first time. */
  public boolean finish(long bytes) {
    boolean first = !finished.getAndSet(true);
    if (first && savesShuffle) {
      show("savedBytes", bytes);
    }
    return first;
  }

  private void show(String name, long value) {
    Plans.report(context, requireNonNull(metrics().get(name)), value);
  }
}
