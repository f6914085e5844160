package io.bloomfold.spark.internal.join.exec;

import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;

/** Marks an exchange whose keys a stage waits for, and reports the stage that Spark makes of it. */
public final class SourceExec extends Marker {
  private static final long serialVersionUID = 1;

  private final transient Consumer<ExchangeQueryStageExec> report;

  public SourceExec(String keys, SparkPlan exchange, Consumer<ExchangeQueryStageExec> report) {
    super(keys, exchange);
    this.report = report;
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    if (children.get(0) instanceof ExchangeQueryStageExec stage) {
      report.accept(stage);
    }
    return new SourceExec(text, children.get(0), report);
  }

  @Override
  public List<Object> arguments() {
    return List.of(text, rows, report);
  }
}
