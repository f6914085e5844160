package io.bloomfold.benchmarks.tpc;

import com.google.common.base.Throwables;
import java.util.ArrayList;
import java.util.List;

/** Lets a long run go on past a query that fails, and fails it at the end. */
final class Failures {
  interface Step {
    void run() throws Exception;
  }

  private final List<String> failed = new ArrayList<>();

  /** Spark checks its plans with assertions, so those are caught too. */
  void attempt(String query, Step step) {
    try {
      step.run();
    } catch (Exception | AssertionError failure) {
      System.err.print("FAILED " + query + ": " + Throwables.getStackTraceAsString(failure));
      failed.add(query);
    }
  }

  void requireNone() {
    if (!failed.isEmpty()) {
      throw new IllegalStateException("these queries failed: " + String.join("; ", failed));
    }
  }
}
