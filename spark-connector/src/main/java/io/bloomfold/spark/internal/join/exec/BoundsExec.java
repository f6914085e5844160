package io.bloomfold.spark.internal.join.exec;

import io.bloomfold.spark.internal.plan.Fallback;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Holds the bounds for a scan until its stage starts. Only then is it certain that this plan runs,
 * so that the scan may be changed.
 */
public final class BoundsExec extends Marker {
  private static final long serialVersionUID = 1;

  private final transient UnaryOperator<SparkPlan> narrow;

  public BoundsExec(String columns, SparkPlan scan, UnaryOperator<SparkPlan> narrow) {
    super(columns, scan);
    this.narrow = narrow;
  }

  @Override
  SparkPlan atStart(SparkPlan scan) {
    return Fallback.attempt("handing keys to a scan", () -> narrow.apply(scan), scan);
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return new BoundsExec(text, children.get(0), narrow);
  }

  @Override
  public List<Object> arguments() {
    return List.of(text, rows, narrow);
  }
}
