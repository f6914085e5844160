package io.bloomfold.cli.internal.tables;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.AccumulatorV2;
import org.apache.spark.util.CollectionAccumulator;

/**
 * Brings tasks' warnings to the driver as the tasks end. A file is read more than once, and a
 * thousand files may share a fault, so each warning is given once, and only the first few.
 */
final class TaskWarnings extends CollectionAccumulator<String> {
  private static final long serialVersionUID = 1;
  private static final int MOST = 5;

  private final transient Consumer<String> listener;
  private final transient Set<String> given = new HashSet<>();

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
    for (String warning : ofTask.value()) {
      if (given.size() < MOST && given.add(warning)) {
        listener.accept(warning);
      }
    }
  }
}
