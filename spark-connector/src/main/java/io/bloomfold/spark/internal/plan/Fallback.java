package io.bloomfold.spark.internal.plan;

import java.util.function.Supplier;
import org.apache.spark.sql.internal.SQLConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps an optimization from failing a query: after an error, the query goes on without it. */
public final class Fallback {
  private static final Logger LOG = LoggerFactory.getLogger(Fallback.class);

  /** The tests set this to false, so that a fallback cannot hide a fault. */
  static final String ALLOWED = "spark.bloomfold.fallback";

  private Fallback() {}

  /**
   * Returns the result of a step, or the plain one if the step fails. A cancellation is thrown.
   *
   * @param step says what is tried, as in "building a filter"
   */
  public static <T> T attempt(String step, Supplier<T> optimized, T plain) {
    try {
      return optimized.get();
    } catch (Exception | LinkageError | AssertionError | VirtualMachineError failure) {
      if (isCancellation(failure)
          || SQLConf.get().getConfString(ALLOWED, "true").trim().equalsIgnoreCase("false")) {
        throw failure;
      }
      LOG.warn("Bloomfold failed at {}, and the query goes on without that", step, failure);
      return plain;
    }
  }

  /** Tries a step that has no result. */
  public static void attempt(String step, Runnable optimized) {
    attempt(
        step,
        () -> {
          optimized.run();
          return true;
        },
        false);
  }

  /** Spark 3.5 gives a cancelled job no error class. */
  private static boolean isCancellation(Throwable failure) {
    return failure instanceof InterruptedException
        || String.valueOf(failure.getMessage()).matches("(?s)(\\[\\w+] )?Job \\d+ cancelled.*");
  }
}
