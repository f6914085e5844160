package io.bloomfold.spark.internal.build;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.storage.StorageLevel;

/**
 * Brings an RDD to the driver a few partitions at a time, so that no job passes {@code
 * spark.driver.maxResultSize} and the driver holds little more than what it keeps.
 */
final class DriverCollector {
  private static final long LEAST_FETCH_BYTES = 64 << 20;
  private static final int MOST_FETCHES = 16;

  private DriverCollector() {}

  /** Returns how much one job fetches, of a result of this size in all. */
  static long bytes(SparkContext context, long total) {
    return Math.min(
        Math.max(LEAST_FETCH_BYTES, total / MOST_FETCHES), MemoryLimits.resultBytes(context));
  }

  /**
   * Hands each element to the action, on the driver.
   *
   * @param sizes the most that each partition takes
   * @throws IllegalArgumentException before any job runs, if a partition is too large on its own
   */
  static <T> void forEach(JavaRDD<T> rdd, List<Long> sizes, Consumer<T> action) {
    long largest = sizes.stream().max(Long::compare).orElse(0L);
    if (largest > MemoryLimits.resultBytes(rdd.context())) {
      throw new IllegalArgumentException(
          "pieces of %s bytes cannot reach the driver; raise spark.driver.maxResultSize to at least %sm"
              .formatted(largest, (largest >> 19) + 1));
    }
    long fetchBytes = bytes(rdd.context(), sizes.stream().mapToLong(size -> size).sum());
    for (int from = 0, to = 1; from < sizes.size(); from = to++) {
      for (long bytes = sizes.get(from);
          to < sizes.size() && bytes + sizes.get(to) <= fetchBytes;
          to++) {
        bytes += sizes.get(to);
      }
      for (List<T> partition : rdd.collectPartitions(IntStream.range(from, to).toArray())) {
        partition.forEach(action);
      }
    }
  }

  /** Computes and caches an RDD to learn its sizes, and only then hands on its elements. */
  static <T> void forEach(
      JavaRDD<T> rdd,
      org.apache.spark.api.java.function.Function<T, Long> size,
      Consumer<T> action) {
    rdd.persist(StorageLevel.MEMORY_AND_DISK());
    try {
      forEach(rdd, rdd.map(size).glom().map(DriverCollector::sum).collect(), action);
    } finally {
      rdd.unpersist(false);
    }
  }

  private static long sum(List<Long> sizes) {
    return sizes.stream().mapToLong(size -> size).sum();
  }
}
