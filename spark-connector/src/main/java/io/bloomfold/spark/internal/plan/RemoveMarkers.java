package io.bloomfold.spark.internal.plan;

import io.bloomfold.spark.internal.exec.Marker;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;

/** Takes the markers out of a stage that is about to start, as those of a plan that Spark kept. */
public final class RemoveMarkers extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan plan) {
    return Marker.removeAll(plan);
  }
}
