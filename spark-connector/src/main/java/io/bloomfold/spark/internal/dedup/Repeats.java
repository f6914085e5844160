package io.bloomfold.spark.internal.dedup;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.bloomfold.BloomFilter;
import io.bloomfold.KeyType;
import io.bloomfold.Shape;
import io.bloomfold.internal.sizing.KeyStats;
import io.bloomfold.spark.internal.build.KeyRdd;
import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.dedup.Fingerprints.Tally;
import io.bloomfold.spark.internal.guard.Limits;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * The result of a dedup's first pass: a filter of the fingerprints that occur more than once.
 *
 * @param rows how many hashes there were
 * @param suspects how many of them go to the exact dedup, or 0 if the pass stopped early
 * @param pays whether enough of them are unique
 * @param filter null where it would not pay, or is too large to broadcast
 */
record Repeats(long rows, long suspects, boolean pays, @Nullable BloomFilter filter) {
  /** The lowest rate that one round reaches cheaply, so that a probe is one cache line. */
  static final double FPP = 0.002;

  /** Below this share of unique rows, a third scan costs more than the shuffle that it saves. */
  private static final double LEAST_UNIQUE_SHARE = 0.3;

  /** Up to here the driver tallies the runs sooner than two more stages would. */
  private static final long MOST_DRIVER_ROWS = 32_000_000;

  /** What a row can add to the runs when partitions are many and small. */
  private static final int MOST_RUN_BYTES_PER_ROW = 4;

  /** Rows that show a dominant key before any partition is read to its end. */
  private static final int HEAD_ROWS = 1 << 16;

  /**
   * The first wave of the count reads this part of the partitions, and each later one doubles it.
   */
  private static final int FIRST_WAVE_DIVISOR = 8;

  /** A part with fewer distinct rows than this has too few unique ones, or the whole soon will. */
  private static final double LEAST_DISTINCT_SHARE = 0.4;

  /** A task costs about as much as shuffling this many rows, and a filter triples the tasks. */
  private static final int LEAST_TASK_ROWS = 10_000;

  /** So few tasks cost too little to count. */
  private static final int FEW_TASKS = 16;

  private static final int HEAD_STRIDE = 4;

  /**
   * Runs the first pass. Unless it must count all rows, it stops once a filter seems not to pay.
   */
  static Repeats find(JavaRDD<long[]> hashes, boolean countAll) {
    if (!countAll) {
      KeyStats head = new KeyStats();
      int sampled = Math.min(4, Math.max(2, hashes.context().defaultParallelism()));
      Values.sample(hashes, sampled, HEAD_ROWS, HEAD_STRIDE).forEach(head::add);
      boolean tinyTasks =
          hashes.getNumPartitions() > FEW_TASKS
              && head.count() * HEAD_STRIDE < (long) sampled * LEAST_TASK_ROWS;
      if (tinyTasks || head.distinctBound() < LEAST_UNIQUE_SHARE * head.count()) {
        return doesNotPay(head);
      }
    }
    long resultBytes =
        Math.min(Limits.resultBytes(hashes.context()), Runtime.getRuntime().maxMemory() / 8);
    // The width of a fingerprint depends on the count, so the hashes are needed twice.
    hashes.persist(StorageLevel.MEMORY_AND_DISK());
    try {
      KeyStats stats = count(hashes, countAll);
      if (!looksDistinct(stats)) {
        return doesNotPay(stats);
      }
      long rows = stats.count();
      Fingerprints prints = Fingerprints.forRows(rows);
      JavaPairRDD<Integer, byte[]> runs = hashes.mapPartitionsToPair(prints::runs);
      boolean small = rows <= Math.min(MOST_DRIVER_ROWS, resultBytes / MOST_RUN_BYTES_PER_ROW);
      return small ? onDriver(runs, prints, rows) : onExecutors(runs, prints, rows);
    } finally {
      hashes.unpersist(false);
    }
  }

  Fingerprints prints() {
    return Fingerprints.forRows(rows);
  }

  private static KeyStats count(JavaRDD<long[]> hashes, boolean countAll) {
    int all = hashes.getNumPartitions();
    int cores = hashes.context().defaultParallelism();
    KeyStats stats = new KeyStats();
    // Whole multiples of the cores leave none idle in a wave.
    int wave = countAll ? all : Math.max(1, all / FIRST_WAVE_DIVISOR / cores) * cores;
    for (int from = 0; from < all && looksDistinct(stats); from += wave, wave = from) {
      int first = from;
      int end = from + wave;
      RDD<long[]> part =
          PartitionPruningRDD.create(
              hashes.rdd(),
              (scala.Function1<Object, Object> & Serializable)
                  index -> (int) index >= first && (int) index < end);
      stats.merge(new KeyRdd(JavaRDD.fromRDD(part, hashes.classTag()), KeyType.INTEGER).stats());
    }
    return stats;
  }

  private static boolean looksDistinct(KeyStats stats) {
    return stats.distinctBound() >= LEAST_DISTINCT_SHARE * stats.count();
  }

  private static Repeats doesNotPay(KeyStats stats) {
    return new Repeats(stats.count(), 0, false, null);
  }

  private static Repeats onDriver(
      JavaPairRDD<Integer, byte[]> runs, Fingerprints prints, long rows) {
    List<Tally> tallies =
        runs.collect().stream()
            .collect(groupingBy(Tuple2::_1, mapping(Tuple2::_2, toList())))
            .values()
            .parallelStream()
            .map(prints::tally)
            .toList();
    return of(
        runs.context(),
        rows,
        tallies.stream().mapToLong(Tally::singles).sum(),
        tallies.stream().mapToLong(tally -> tally.repeated().length).sum(),
        shape -> {
          BloomFilter filter = BloomFilter.create(shape);
          tallies.forEach(tally -> filter.addAll(tally.repeated()));
          return filter;
        });
  }

  private static Repeats onExecutors(
      JavaPairRDD<Integer, byte[]> runs, Fingerprints prints, long rows) {
    // Tuples need no Kryo registration.
    JavaPairRDD<Long, long[]> tallies =
        runs.groupByKey(prints.tasks(runs.context()))
            .values()
            .map(prints::tally)
            .mapToPair(tally -> new Tuple2<>(tally.singles(), tally.repeated()))
            .persist(StorageLevel.MEMORY_AND_DISK());
    try {
      return of(
          runs.context(),
          rows,
          tallies.keys().fold(0L, Long::sum),
          Values.count(tallies.values()),
          shape -> new KeyRdd(tallies.values(), KeyType.INTEGER).plain(shape));
    } finally {
      tallies.unpersist(false);
    }
  }

  private static Repeats of(
      SparkContext context,
      long rows,
      long singles,
      long repeats,
      Function<Shape, BloomFilter> build) {
    Shape shape = Shape.of(repeats, FPP);
    boolean pays = singles > LEAST_UNIQUE_SHARE * rows;
    boolean fits = shape.sizeInBytes() <= Limits.broadcastBytes(context);
    return new Repeats(
        rows, pays ? rows - singles : rows, pays, pays && fits ? build.apply(shape) : null);
  }
}
