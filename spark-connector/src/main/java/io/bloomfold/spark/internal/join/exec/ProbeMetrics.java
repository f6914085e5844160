package io.bloomfold.spark.internal.join.exec;

import java.io.Serializable;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/** What the tasks of a probe count. */
public record ProbeMetrics(SQLMetric rowsIn, SQLMetric rowsOut) implements Serializable {
  public static ProbeMetrics of(SparkContext context) {
    return new ProbeMetrics(
        SQLMetrics.createMetric(context, "number of input rows"),
        SQLMetrics.createMetric(context, "number of output rows"));
  }
}
