package io.bloomfold.hadoop.internal.files;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.util.functional.FunctionRaisingIOE;
import org.apache.hadoop.util.functional.FutureIO;

/** Does work that may fail with an {@link IOException} on several threads. */
public final class Parallel {
  private Parallel() {}

  /** Returns the results in the items' order. No thread outlives the call. */
  public static <T, R> List<R> map(List<T> items, int threads, FunctionRaisingIOE<T, R> work)
      throws IOException {
    List<R> results = new ArrayList<>();
    if (threads <= 1 || items.size() <= 1) {
      for (T item : items) {
        results.add(work.apply(item));
      }
      return results;
    }
    // New threads inherit the caller's Hadoop user, which those of a shared pool would not.
    ExecutorService pool = Executors.newFixedThreadPool(Math.min(threads, items.size()));
    try {
      for (Future<R> result :
          items.stream().map(item -> pool.submit(() -> work.apply(item))).toList()) {
        results.add(FutureIO.awaitFuture(result));
      }
      return results;
    } finally {
      pool.shutdownNow();
      try {
        pool.awaitTermination(1, TimeUnit.MINUTES);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
