package io.bloomfold.spark.internal.build;

import io.bloomfold.spark.internal.guard.Limits;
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
final class Waves {
  private static final long SMALLEST_WAVE = 64 << 20;
  private static final int WAVES = 16;

  private Waves() {}

  /** Returns the size of a wave for a result of this size in all. */
  static long bytes(SparkContext context, long total) {
    return Math.min(Math.max(SMALLEST_WAVE, total / WAVES), Limits.resultBytes(context));
  }

  /**
   * Hands each element to the action, on the driver.
   *
   * @param sizes the most that each partition takes
   * @throws IllegalArgumentException before any job runs, if a partition is too large on its own
   */
  static <T> void forEach(JavaRDD<T> rdd, List<Long> sizes, Consumer<T> action) {
    long largest = sizes.stream().max(Long::compare).orElse(0L);
    if (largest > Limits.resultBytes(rdd.context())) {
      throw new IllegalArgumentException(
          "pieces of %s bytes cannot reach the driver; raise spark.driver.maxResultSize to at least %sm"
              .formatted(largest, (largest >> 19) + 1));
    }
    long wave = bytes(rdd.context(), sizes.stream().mapToLong(size -> size).sum());
    for (int from = 0, to = 1; from < sizes.size(); from = to++) {
      for (long bytes = sizes.get(from); to < sizes.size() && bytes + sizes.get(to) <= wave; to++) {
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
      forEach(rdd, rdd.map(size).glom().map(Waves::sum).collect(), action);
    } finally {
      rdd.unpersist(false);
    }
  }

  private static long sum(List<Long> sizes) {
    return sizes.stream().mapToLong(size -> size).sum();
  }
}
