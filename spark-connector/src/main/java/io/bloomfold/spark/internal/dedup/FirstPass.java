package io.bloomfold.spark.internal.dedup;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.bloomfold.BloomFilter;
import io.bloomfold.KeyType;
import io.bloomfold.Shape;
import io.bloomfold.internal.sizing.KeyStats;
import io.bloomfold.spark.internal.build.KeyRdd;
import io.bloomfold.spark.internal.build.MemoryLimits;
import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.dedup.Fingerprints.Tally;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

/**
 * A dedup's first pass, which finds the fingerprints that occur more than once.
 *
 * @param rows how many hashes it read
 * @param suspects how many rows go to the exact comparison, or 0 if the pass stopped early
 */
record FirstPass(long rows, long suspects, Repeats repeats) {
  /** What the pass leaves for the second. */
  sealed interface Repeats {}

  /** A filter of the fingerprints that repeat. */
  record InFilter(BloomFilter filter) implements Repeats {}

  /** Why there is no such filter. */
  enum NoFilter implements Repeats {
    WOULD_NOT_PAY,
    TOO_LARGE
  }

  /** Down to this rate a filter sets one block a key, so a probe reads one cache line. */
  static final double FPP = 0.002;

  /** Below this share of unique rows, a third scan costs more than the shuffle that it saves. */
  private static final double LEAST_UNIQUE_SHARE = 0.3;

  /** Up to this many rows, the driver merges the gap lists sooner than a shuffle would. */
  private static final long MOST_DRIVER_ROWS = 32_000_000;

  /** The most that a row adds to a gap list, which is when partitions are many and small. */
  private static final int MOST_GAP_BYTES_PER_ROW = 4;

  /** A sample of this many rows shows whether one key makes up most of the input. */
  private static final int HEAD_ROWS = 1 << 16;

  /**
   * The first job that counts reads one in this many partitions, and each later job twice as many.
   */
  private static final int FIRST_JOB_DIVISOR = 8;

  /** Where the rows read so far have a lower share of distinct keys, a filter will not pay. */
  private static final double LEAST_DISTINCT_SHARE = 0.4;

  /** A task costs about as much as shuffling this many rows, and a filter triples the tasks. */
  private static final int LEAST_TASK_ROWS = 10_000;

  /** So few tasks cost too little to count. */
  private static final int FEW_TASKS = 16;

  private static final int HEAD_STRIDE = 4;

  /** Reads every row. */
  static FirstPass whole(JavaRDD<long[]> hashes) {
    return find(hashes, hashes.getNumPartitions());
  }

  /** Stops as soon as a filter seems not to pay. */
  static FirstPass whileItPays(JavaRDD<long[]> hashes) {
    int cores = hashes.context().defaultParallelism();
    int sampled = Math.min(4, Math.max(2, cores));
    KeyStats head = new KeyStats();
    Values.sample(hashes, sampled, HEAD_ROWS, HEAD_STRIDE).forEach(head::add);
    boolean tinyTasks =
        hashes.getNumPartitions() > FEW_TASKS
            && head.count() * HEAD_STRIDE < (long) sampled * LEAST_TASK_ROWS;
    if (tinyTasks || head.distinctBound() < LEAST_UNIQUE_SHARE * head.count()) {
      return doesNotPay(head);
    }
    // A whole multiple of the cores leaves none of them idle.
    return find(hashes, Math.max(1, hashes.getNumPartitions() / FIRST_JOB_DIVISOR / cores) * cores);
  }

  private static FirstPass find(JavaRDD<long[]> hashes, int firstPartitions) {
    long resultBytes =
        Math.min(MemoryLimits.resultBytes(hashes.context()), Runtime.getRuntime().maxMemory() / 8);
    // The width of a fingerprint depends on the count, so the hashes are needed twice.
    hashes.persist(StorageLevel.MEMORY_AND_DISK());
    try {
      KeyStats stats = count(hashes, firstPartitions);
      if (!looksDistinct(stats)) {
        return doesNotPay(stats);
      }
      long rows = stats.count();
      Fingerprints prints = Fingerprints.forRows(rows);
      JavaPairRDD<Integer, byte[]> gapLists = hashes.mapPartitionsToPair(prints::gapLists);
      boolean small = rows <= Math.min(MOST_DRIVER_ROWS, resultBytes / MOST_GAP_BYTES_PER_ROW);
      return small ? onDriver(gapLists, prints, rows) : onExecutors(gapLists, prints, rows);
    } finally {
      hashes.unpersist(false);
    }
  }

  Fingerprints prints() {
    return Fingerprints.forRows(rows);
  }

  private static KeyStats count(JavaRDD<long[]> hashes, int firstPartitions) {
    int all = hashes.getNumPartitions();
    KeyStats stats = new KeyStats();
    int step = firstPartitions;
    for (int from = 0; from < all && looksDistinct(stats); from += step, step = from) {
      int first = from;
      int end = from + step;
      RDD<long[]> some =
          PartitionPruningRDD.create(
              hashes.rdd(),
              (scala.Function1<Object, Object> & Serializable)
                  index -> (int) index >= first && (int) index < end);
      stats.merge(new KeyRdd(JavaRDD.fromRDD(some, hashes.classTag()), KeyType.INTEGER).stats());
    }
    return stats;
  }

  private static boolean looksDistinct(KeyStats stats) {
    return stats.distinctBound() >= LEAST_DISTINCT_SHARE * stats.count();
  }

  private static FirstPass doesNotPay(KeyStats stats) {
    return new FirstPass(stats.count(), 0, NoFilter.WOULD_NOT_PAY);
  }

  private static FirstPass onDriver(
      JavaPairRDD<Integer, byte[]> gapLists, Fingerprints prints, long rows) {
    List<Tally> tallies =
        gapLists.collect().stream()
            .collect(groupingBy(Tuple2::_1, mapping(Tuple2::_2, toList())))
            .values()
            .parallelStream()
            .map(prints::tally)
            .toList();
    return of(
        gapLists.context(),
        rows,
        tallies.stream().mapToLong(Tally::singles).sum(),
        tallies.stream().mapToLong(tally -> tally.repeated().length).sum(),
        shape -> {
          BloomFilter filter = BloomFilter.create(shape);
          tallies.forEach(tally -> filter.addAll(tally.repeated()));
          return filter;
        });
  }

  private static FirstPass onExecutors(
      JavaPairRDD<Integer, byte[]> gapLists, Fingerprints prints, long rows) {
    // Tuples need no Kryo registration.
    JavaPairRDD<Long, long[]> tallies =
        gapLists
            .groupByKey(prints.tasks(gapLists.context()))
            .values()
            .map(prints::tally)
            .mapToPair(tally -> new Tuple2<>(tally.singles(), tally.repeated()))
            .persist(StorageLevel.MEMORY_AND_DISK());
    try {
      return of(
          gapLists.context(),
          rows,
          tallies.keys().fold(0L, Long::sum),
          Values.count(tallies.values()),
          shape -> new KeyRdd(tallies.values(), KeyType.INTEGER).plain(shape));
    } finally {
      tallies.unpersist(false);
    }
  }

  private static FirstPass of(
      SparkContext context,
      long rows,
      long singles,
      long repeats,
      Function<Shape, BloomFilter> build) {
    Shape shape = Shape.of(repeats, FPP);
    if (singles <= LEAST_UNIQUE_SHARE * rows) {
      return new FirstPass(rows, rows, NoFilter.WOULD_NOT_PAY);
    }
    boolean fits = shape.sizeInBytes() <= MemoryLimits.broadcastBytes(context);
    return new FirstPass(
        rows, rows - singles, fits ? new InFilter(build.apply(shape)) : NoFilter.TOO_LARGE);
  }
}
