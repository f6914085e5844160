package io.bloomfold.spark.internal.build;

import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;

/** How much memory a Spark application's settings leave for filters and keys. */
public final class MemoryLimits {
  public static final String MAX_BROADCAST_BYTES = "spark.bloomfold.maxBroadcastBytes";

  private MemoryLimits() {}

  /** Returns how much data one job may return, with room to spare for its framing. */
  public static long resultBytes(SparkContext context) {
    long limit = context.getConf().getSizeAsBytes("spark.driver.maxResultSize", "1g");
    return limit == 0 ? Long.MAX_VALUE : limit / 2;
  }

  /** Returns the size of the largest filter to broadcast without being asked to. */
  public static long broadcastBytes(SparkContext context) {
    long heap = Runtime.getRuntime().maxMemory();
    if (!context.isLocal()) {
      heap = Math.min(heap, (long) context.executorMemory() << 20);
    }
    // A JVM holds a broadcast twice: as the pieces that were sent, and as the object.
    return context.getConf().getSizeAsBytes(MAX_BROADCAST_BYTES, heap / 6);
  }

  /** Returns, on the driver, how many bytes of keys to plan for each task of a dedup state. */
  public static long shardTaskBytes(SparkContext context) {
    long heap =
        context.isLocal()
            ? Runtime.getRuntime().maxMemory()
            : (long) context.executorMemory() << 20;
    int tasks =
        context.isLocal()
            ? context.defaultParallelism()
            : context.getConf().getInt("spark.executor.cores", 4);
    // A task takes up to four times that, while its tables grow and with a filter beside them.
    return Math.min(64 << 20, heap / 12 / tasks);
  }

  /** Returns, on an executor, the memory that one task may use outside Spark's accounting. */
  public static long taskBytes() {
    Runtime runtime = Runtime.getRuntime();
    int tasks = SparkEnv.get().conf().getInt("spark.executor.cores", runtime.availableProcessors());
    return runtime.maxMemory() / 4 / tasks;
  }
}
