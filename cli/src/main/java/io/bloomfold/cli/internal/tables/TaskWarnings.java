package io.bloomfold.cli.internal.tables;

import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.AccumulatorV2;
import org.apache.spark.util.CollectionAccumulator;

/** Brings tasks' warnings to the driver as the tasks end. */
final class TaskWarnings extends CollectionAccumulator<String> {
  private static final long serialVersionUID = 1;

  private final transient Consumer<String> listener;

  private TaskWarnings(Consumer<String> listener) {
    this.listener = listener;
  }

  /** Returns an accumulator for tasks to add to. Spark sends them a plain copy of it. */
  static CollectionAccumulator<String> to(Consumer<String> listener, SparkSession spark) {
    TaskWarnings warnings = new TaskWarnings(listener);
    spark.sparkContext().register(warnings);
    return warnings;
  }

  @Override
  public void merge(AccumulatorV2<String, List<String>> ofTask) {
    ofTask.value().forEach(listener);
  }
}
