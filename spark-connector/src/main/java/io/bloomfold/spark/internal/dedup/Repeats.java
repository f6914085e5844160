package io.bloomfold.spark.internal.dedup;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.bloomfold.BloomFilter;
import io.bloomfold.KeyType;
import io.bloomfold.Shape;
import io.bloomfold.spark.internal.build.KeyRdd;
import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.dedup.Fingerprints.Tally;
import io.bloomfold.spark.internal.guard.Limits;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * The result of a dedup's first pass: a filter of the fingerprints that occur more than once.
 *
 * @param rows how many hashes there were
 * @param shift how far to shift a hash to get its fingerprint
 * @param filter null where a filter would not pay or not fit
 */
record Repeats(long rows, int shift, @Nullable BloomFilter filter) {
  /** The lowest rate that one round reaches cheaply, so that a probe is one cache line. */
  private static final double FPP = 0.002;

  /** Below this share of unique rows, a third scan costs more than the shuffle that it saves. */
  private static final double LEAST_UNIQUE_SHARE = 0.3;

  /** Up to here the driver tallies the runs sooner than two more stages would. */
  private static final long MOST_DRIVER_ROWS = 32_000_000;

  /** What a row can add to the runs when partitions are many and small. */
  private static final int MOST_RUN_BYTES_PER_ROW = 4;

  static Repeats find(JavaRDD<long[]> hashes) {
    long resultRows = Limits.resultBytes(hashes.context()) / MOST_RUN_BYTES_PER_ROW;
    // The width of a fingerprint depends on the count, so the hashes are needed twice.
    hashes.persist(StorageLevel.MEMORY_AND_DISK());
    try {
      long rows = Values.count(hashes);
      Fingerprints prints = Fingerprints.forRows(rows);
      JavaPairRDD<Integer, byte[]> runs = hashes.mapPartitionsToPair(prints::runs);
      boolean small = rows <= Math.min(MOST_DRIVER_ROWS, resultRows);
      BloomFilter filter = small ? onDriver(runs, prints, rows) : onExecutors(runs, prints, rows);
      return new Repeats(rows, prints.shift(), filter);
    } finally {
      hashes.unpersist(false);
    }
  }

  private static @Nullable BloomFilter onDriver(
      JavaPairRDD<Integer, byte[]> runs, Fingerprints prints, long rows) {
    List<Tally> tallies =
        runs.collect().stream()
            .collect(groupingBy(Tuple2::_1, mapping(Tuple2::_2, toList())))
            .values()
            .parallelStream()
            .map(prints::tally)
            .toList();
    return ifItPays(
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

  private static @Nullable BloomFilter onExecutors(
      JavaPairRDD<Integer, byte[]> runs, Fingerprints prints, long rows) {
    // Four buckets to a task spare the shuffle many tiny blocks. Tuples need no Kryo registration.
    int tasks =
        Math.max(
            prints.buckets() / 4, Math.min(prints.buckets(), runs.context().defaultParallelism()));
    JavaPairRDD<Long, long[]> tallies =
        runs.groupByKey(tasks)
            .values()
            .map(prints::tally)
            .mapToPair(tally -> new Tuple2<>(tally.singles(), tally.repeated()))
            .persist(StorageLevel.MEMORY_AND_DISK());
    try {
      return ifItPays(
          runs.context(),
          rows,
          tallies.keys().fold(0L, Long::sum),
          Values.count(tallies.values()),
          shape -> new KeyRdd(tallies.values(), KeyType.INTEGER).plain(shape));
    } finally {
      tallies.unpersist(false);
    }
  }

  private static @Nullable BloomFilter ifItPays(
      SparkContext context,
      long rows,
      long singles,
      long repeats,
      Function<Shape, BloomFilter> build) {
    Shape shape = Shape.of(repeats, FPP);
    boolean pays = singles > LEAST_UNIQUE_SHARE * rows;
    return pays && shape.sizeInBytes() <= Limits.broadcastBytes(context)
        ? build.apply(shape)
        : null;
  }
}
