package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.join.exec.CodeBreakExec;
import io.bloomfold.spark.internal.join.exec.KeyCheckExec;
import io.bloomfold.spark.internal.join.exec.Marker;
import io.bloomfold.spark.internal.plan.Fallback;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;

/** Readies a stage that is about to start. Its markers go, and its scans get their bounds. */
public final class StartStage extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan plan) {
    SparkPlan started = Marker.start(plan);
    SparkPlan split =
        Fallback.attempt("splitting generated code", () -> CodeBreakExec.addAll(started), started);
    // The checks have no fallback. They are added only where a filter has already dropped rows.
    return KeyCheckExec.addAll(split);
  }
}
