package io.bloomfold.spark.internal.dedup;

import io.bloomfold.internal.sizing.KeyStats;
import io.bloomfold.spark.internal.shuffle.Serialized;
import io.bloomfold.spark.internal.shuffle.Shuffles;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.storage.StorageLevel;

/**
 * A dedup's first pass. It reads the key rows once, sums them up, and keeps them on the executors
 * until it is closed.
 */
final class KeyPass implements AutoCloseable {
  /** A task costs about as much as shuffling this many rows, and a filter adds tasks. */
  private static final int LEAST_TASK_ROWS = 10_000;

  /** So few tasks cost too little to count. */
  private static final int FEW_TASKS = 16;

  private final JavaRDD<byte[]> pages;
  private final JavaRDD<byte[]> indexes;
  private final JavaRDD<byte[]> summaries;
  private final int trials;

  /** Tasks get a copy. Once it is off, a partition that is computed again is never cut short. */
  private final AtomicBoolean onTrial = new AtomicBoolean(true);

  private boolean handedOver;

  /**
   * Prepares the pass.
   *
   * @param cheapKeys whether reading the keys again costs less than keeping them on disk
   * @param mayGiveUp whether the first tasks are trials, which stop where most keys repeat
   */
  KeyPass(JavaRDD<InternalRow> keyRows, boolean cheapKeys, boolean mayGiveUp) {
    int cores = keyRows.context().defaultParallelism();
    int first = mayGiveUp ? Math.min(cores, keyRows.getNumPartitions()) : 0;
    trials = first;
    AtomicBoolean mayStop = onTrial;
    pages =
        KeyPage.cached(
            keyRows.mapPartitionsWithIndex(
                (index, rows) -> {
                  Iterator<byte[]> all = KeyPage.write(rows, (long) index << RowLayout.INDEX_BITS);
                  return index < first && mayStop.get() ? whileDistinct(all) : all;
                },
                false),
            cheapKeys ? StorageLevel.MEMORY_ONLY() : StorageLevel.MEMORY_AND_DISK());
    indexes =
        KeyPage.cached(
            pages.map(page -> new KeyPage(page).withoutRows()), StorageLevel.MEMORY_AND_DISK());
    summaries =
        indexes.mapPartitionsWithIndex(
            (index, own) -> List.of(Serialized.write(KeySummary.of(index, own))).iterator(), false);
  }

  /** Reads all partitions, unless the trials show that Spark's own aggregate would be faster. */
  Optional<KeySummary> run() {
    int partitions = pages.getNumPartitions();
    KeySummary tried = read(0, trials);
    onTrial.set(false);
    boolean tinyTasks = partitions > FEW_TASKS && tried.rows() < (long) trials * LEAST_TASK_ROWS;
    return tinyTasks || tried.failsTrial()
        ? Optional.empty()
        : Optional.of(tried.merge(read(trials, partitions)));
  }

  JavaRDD<byte[]> pages() {
    return pages;
  }

  /** Returns the pages without their rows, which are far cheaper to read. */
  JavaRDD<byte[]> indexes() {
    return indexes;
  }

  /** Hands the freeing of the pages to someone else, since the second pass reads them. */
  Runnable handOver() {
    handedOver = true;
    return () -> pages.unpersist(false);
  }

  @Override
  public void close() {
    indexes.unpersist(false);
    if (!handedOver) {
      pages.unpersist(false);
    }
  }

  private KeySummary read(int from, int to) {
    return from == to
        ? KeySummary.EMPTY
        : read(
            Shuffles.range(summaries, from, to)
                .treeReduce((one, other) -> Serialized.write(read(one).merge(read(other)))));
  }

  private static KeySummary read(byte[] summary) {
    return Serialized.read(summary, KeySummary.class);
  }

  /** Ends by the same test that the partition's summary then makes of the pages so far. */
  private static Iterator<byte[]> whileDistinct(Iterator<byte[]> pages) {
    KeyStats stats = new KeyStats();
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return !KeySummary.mostlyRepeatWithin(stats) && pages.hasNext();
      }

      @Override
      public byte[] next() {
        byte[] page = pages.next();
        stats.add(new KeyPage(page).hashes());
        return page;
      }
    };
  }
}
