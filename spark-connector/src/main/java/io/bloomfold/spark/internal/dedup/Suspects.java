package io.bloomfold.spark.internal.dedup;

import io.bloomfold.BloomFilter;
import io.bloomfold.spark.internal.shuffle.FilteredIterator;
import io.bloomfold.spark.internal.shuffle.PortionIterator;
import io.bloomfold.spark.internal.shuffle.Shuffles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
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
  static final double FPP = 0.002;

  private final Fingerprints prints;

  /** The gap lists of each partition's repeated fingerprints. */
  private final JavaRDD<byte[]> answers;

  /**
   * Plans the exchange.
   *
   * @param hashes those of the batch, followed by any partitions of a history
   * @param rows how many hashes there are
   */
  Suspects(JavaRDD<long[]> hashes, long rows, int batchPartitions, boolean dropsRepeats) {
    Fingerprints sized = Fingerprints.forRows(rows);
    int tasks = sized.tasks(hashes.context());
    JavaPairRDD<Integer, byte[]> sent =
        hashes
            .mapPartitionsWithIndex(sized::gapLists, false)
            .mapToPair(list -> new Tuple2<>(Fingerprints.bucket(list) % tasks, list));
    prints = sized;
    answers =
        Shuffles.send(
            Shuffles.send(sent, tasks)
                .mapPartitionsToPair(lists -> answer(lists, sized, batchPartitions, dropsRepeats)),
            hashes.getNumPartitions());
  }

  /** Returns the suspects among the pages that the hashes came from. */
  JavaRDD<InternalRow> in(JavaRDD<byte[]> pages, RowLayout layout) {
    Fingerprints sized = prints;
    int fields = layout.width();
    return pages.zipPartitions(
        answers,
        (own, lists) -> {
          BloomFilter filter = filter(lists, sized);
          return new PortionIterator<>(
              own,
              rest -> {
                KeyPage page = new KeyPage(rest.next());
                long[] hashes = page.hashes();
                Arrays.setAll(hashes, row -> hashes[row] >>> sized.shift());
                boolean[] found = new boolean[hashes.length];
                filter.mightContain(hashes, found);
                return page.rows(fields, row -> found[row]);
              });
        });
  }

  /** Returns the suspects among rows that are in the partitions of the hashes, in any order. */
  JavaRDD<InternalRow> among(JavaRDD<InternalRow> rows) {
    return rows.zipPartitions(tests(), (own, test) -> new FilteredIterator<>(own, test.next()));
  }

  /** Returns each partition's test, which is true for a suspect. */
  JavaRDD<Predicate<InternalRow>> tests() {
    Fingerprints sized = prints;
    return answers.mapPartitions(
        lists -> {
          BloomFilter filter = filter(lists, sized);
          Predicate<InternalRow> test =
              row ->
                  !row.isNullAt(RowLayout.HASH)
                      && filter.mightContain(row.getLong(RowLayout.HASH) >>> sized.shift());
          return List.of(test).iterator();
        });
  }

  private static Iterator<Tuple2<Integer, byte[]>> answer(
      Iterator<byte[]> arrived, Fingerprints prints, int batchPartitions, boolean dropsRepeats) {
    Map<Integer, List<byte[]>> buckets = new HashMap<>();
    arrived.forEachRemaining(
        list ->
            buckets
                .computeIfAbsent(Fingerprints.bucket(list), none -> new ArrayList<>())
                .add(list));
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

  private static BloomFilter filter(Iterator<byte[]> gapLists, Fingerprints prints) {
    List<byte[]> all = new ArrayList<>();
    gapLists.forEachRemaining(all::add);
    return filter(prints.occurring(all, 1));
  }

  private static BloomFilter filter(long[] fingerprints) {
    BloomFilter filter = BloomFilter.create(fingerprints.length, FPP);
    filter.addAll(fingerprints);
    return filter;
  }
}
