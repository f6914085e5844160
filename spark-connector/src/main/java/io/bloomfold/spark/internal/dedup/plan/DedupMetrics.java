package io.bloomfold.spark.internal.dedup.plan;

import io.bloomfold.spark.internal.dedup.Progress;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/** What the SQL tab shows of a dedup. */
record DedupMetrics(SQLMetric rowsIn, SQLMetric compared, SQLMetric rowsOut, SQLMetric buildTime)
    implements Progress {
  static DedupMetrics of(SparkContext context) {
    return new DedupMetrics(
        SQLMetrics.createMetric(context, "number of input rows"),
        SQLMetrics.createMetric(context, "number of rows compared"),
        SQLMetrics.createMetric(context, "number of output rows"),
        SQLMetrics.createTimingMetric(context, "time to build", -1));
  }

  Map<String, SQLMetric> byName() {
    return Map.of(
        "numInputRows",
        rowsIn,
        "numComparedRows",
        compared,
        "numOutputRows",
        rowsOut,
        "buildTime",
        buildTime);
  }

  @Override
  public void compared(int partition, long rows) {
    compared.add(rows);
  }

  @Override
  public void passed(int partition, long kept, long dropped) {
    rowsOut.add(kept);
  }
}
