package io.bloomfold.spark.internal.dedup;

import io.bloomfold.BloomFilter;
import io.bloomfold.KeyType;
import io.bloomfold.internal.sizing.KeyStats;
import io.bloomfold.spark.internal.build.JoinSizing;
import io.bloomfold.spark.internal.build.KeyRdd;
import io.bloomfold.spark.internal.build.MemoryLimits;
import io.bloomfold.spark.internal.probe.Probe;
import io.bloomfold.spark.internal.shuffle.PortionIterator;
import io.bloomfold.spark.internal.shuffle.Shuffles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

/**
 * The rows whose key may occur elsewhere too. Fingerprints travel to their bucket, and those that
 * repeat travel back to the partitions that had them. So a task holds only a Bloom filter of its
 * own suspects, and no filter of all is ever built.
 *
 * <p>The suspects depend only on which hashes each partition has, and not on any order. So a task
 * that runs again agrees with those that have finished.
 */
final class Suspects {
  /** Down to this rate a filter sets one block a key, so a probe reads one cache line. */
  private static final double FPP = 0.002;

  private Suspects() {}

  /**
   * Finds the key rows of a history that a filter of the batch lets through, and returns their
   * pages, cached. A filter that is too large to broadcast lets all rows through.
   */
  static JavaRDD<byte[]> candidates(
      JavaRDD<InternalRow> history, JavaRDD<long[]> batch, KeyStats stats) {
    SparkContext context = batch.context();
    // The filter sees every row of the history, so its few mistakes add up.
    Probe filter =
        JoinSizing.shape(stats.distinctBound(), FPP, MemoryLimits.broadcastBytes(context))
            .map(shape -> Probe.broadcast(context, new KeyRdd(batch, KeyType.INTEGER).plain(shape)))
            .orElse(null);
    return KeyPage.cached(
        history
            .filter(
                row ->
                    !row.isNullAt(RowLayout.HASH)
                        && (filter == null || filter.test(row.getLong(RowLayout.HASH))))
            .mapPartitions(own -> KeyPage.write(own, RowLayout.IN_HISTORY)),
        StorageLevel.MEMORY_AND_DISK());
  }

  /**
   * Returns the suspects among some pages.
   *
   * @param pages those of the batch, followed by any partitions of a history
   * @param hashes those of the pages
   * @param rows how many hashes there are
   */
  static JavaRDD<InternalRow> in(
      JavaRDD<byte[]> pages,
      RowLayout layout,
      JavaRDD<long[]> hashes,
      long rows,
      int batchPartitions) {
    Fingerprints prints = Fingerprints.forRows(rows);
    int tasks = prints.tasks(hashes.context());
    boolean dropsRepeats = layout.dropsRepeats();
    int fields = layout.width();
    JavaPairRDD<Integer, byte[]> sent =
        hashes
            .mapPartitionsWithIndex(prints::gapLists, false)
            .mapToPair(list -> new Tuple2<>(Fingerprints.bucket(list) % tasks, list));
    JavaPairRDD<Integer, byte[]> repeated =
        Shuffles.send(sent, tasks)
            .mapPartitionsToPair(lists -> answer(lists, prints, batchPartitions, dropsRepeats));
    return pages.zipPartitions(
        Shuffles.send(repeated, pages.getNumPartitions()),
        (own, lists) -> {
          BloomFilter filter = filter(prints.occurring(IteratorUtils.toList(lists), 1));
          return new PortionIterator<>(
              own, rest -> passing(new KeyPage(rest.next()), fields, filter, prints));
        });
  }

  private static Iterator<InternalRow> passing(
      KeyPage page, int fields, BloomFilter filter, Fingerprints prints) {
    long[] hashes = page.hashes();
    Arrays.setAll(hashes, row -> hashes[row] >>> prints.shift());
    boolean[] found = new boolean[hashes.length];
    filter.mightContain(hashes, found);
    return page.rows(fields, row -> found[row]);
  }

  private static Iterator<Tuple2<Integer, byte[]>> answer(
      Iterator<byte[]> arrived, Fingerprints prints, int batchPartitions, boolean dropsRepeats) {
    Map<Integer, List<byte[]>> buckets =
        IteratorUtils.toList(arrived).stream().collect(Collectors.groupingBy(Fingerprints::bucket));
    List<Tuple2<Integer, byte[]>> answers = new ArrayList<>();
    for (List<byte[]> lists : buckets.values()) {
      if (dropsRepeats) {
        answer(lists, prints.occurring(lists, 2), answers);
      } else {
        Map<Boolean, List<byte[]>> sides =
            lists.stream()
                .collect(
                    Collectors.partitioningBy(list -> Fingerprints.sender(list) < batchPartitions));
        sides.forEach(
            (side, own) ->
                answer(own, prints.occurring(sides.getOrDefault(!side, List.of()), 1), answers));
      }
    }
    return answers.iterator();
  }

  /** Tells the sender of each list which of its fingerprints may be among some others. */
  private static void answer(
      List<byte[]> lists, long[] others, List<Tuple2<Integer, byte[]>> answers) {
    BloomFilter filter = filter(others);
    for (byte[] list : lists) {
      answers.add(new Tuple2<>(Fingerprints.sender(list), Fingerprints.passing(list, filter)));
    }
  }

  private static BloomFilter filter(long[] fingerprints) {
    BloomFilter filter = BloomFilter.create(fingerprints.length, FPP);
    filter.addAll(fingerprints);
    return filter;
  }
}
