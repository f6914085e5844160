package io.bloomfold.spark.internal.guard;

import io.bloomfold.BloomFilter;
import io.bloomfold.Filter;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;
import scala.reflect.ClassTag;

/** What a Spark application's settings leave room for. */
public final class Limits {
  /** Why {@link #canBroadcast} is false. */
  public static final String UNREGISTERED =
      "Kryo requires registration; add io.bloomfold.spark.BloomfoldKryoRegistrator to spark.kryo.registrator";

  private Limits() {}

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
    return context.getConf().getSizeAsBytes("spark.bloomfold.maxBroadcastBytes", heap / 6);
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

  /** Sends the Hadoop settings to the executors. */
  public static Broadcast<SerializableConfiguration> hadoopConf(
      SparkContext context, Configuration conf) {
    return JavaSparkContext.fromSparkContext(context)
        .broadcast(new SerializableConfiguration(conf));
  }

  /** Returns false if Kryo demands registration and does not know Bloomfold's classes. */
  public static boolean canBroadcast(SparkContext context) {
    try {
      context
          .env()
          .serializer()
          .newInstance()
          .serialize(BloomFilter.create(1, 0.5), ClassTag.<Filter>apply(Filter.class));
      return true;
    } catch (IllegalArgumentException unregistered) {
      return false;
    }
  }
}
