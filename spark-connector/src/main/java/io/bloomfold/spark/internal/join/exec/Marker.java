package io.bloomfold.spark.internal.join.exec;

import org.apache.spark.sql.execution.SparkPlan;

/** An operator that only steers adaptive execution. It is taken out before its stage runs. */
public abstract class Marker extends PassingPlan {
  private static final long serialVersionUID = 1;

  /** What {@code EXPLAIN} shows. */
  final String text;

  Marker(String text, SparkPlan rows) {
    super(rows);
    this.text = text;
  }

  public static SparkPlan removeAll(SparkPlan plan) {
    return plan instanceof Marker marker
        ? removeAll(marker.rows)
        : plan.mapChildren(Marker::removeAll);
  }

  /** Takes the markers out of a stage that starts, where each may leave something in its place. */
  public static SparkPlan start(SparkPlan plan) {
    return plan instanceof Marker marker
        ? marker.atStart(start(marker.rows))
        : plan.mapChildren(Marker::start);
  }

  SparkPlan atStart(SparkPlan input) {
    return input;
  }

  @Override
  public String argString(int maxFields) {
    return text;
  }
}
