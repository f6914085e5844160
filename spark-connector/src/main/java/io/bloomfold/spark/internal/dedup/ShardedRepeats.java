package io.bloomfold.spark.internal.dedup;

import io.bloomfold.BloomFilter;
import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shuffle.FilteredIterator;
import io.bloomfold.spark.internal.shuffle.Shuffles;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.StreamSupport;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.util.LongAccumulator;
import scala.Tuple2;

/**
 * The second pass of a dedup whose filter is too large to broadcast. Fingerprints travel to their
 * bucket, and those that repeat travel back to the partitions that had them. So a task holds only
 * the filter of its own rows.
 */
final class ShardedRepeats {
  private ShardedRepeats() {}

  /** Splits a dataset's rows. Those without a hash count as unique. */
  static <T> Halves<T> split(
      Dataset<T> dataset, Column hash, Fingerprints prints, LongAccumulator probes) {

    int at = dataset.schema().size();
    // Every read uses this one RDD, so a partition always has the same rows.
    JavaRDD<InternalRow> rows = Plans.rows(Plans.withLastColumn(dataset, hash));
    JavaPairRDD<Integer, long[]> answers =
        Values.of(rows, at, null)
            .mapPartitionsToPair(prints::gapLists)
            .mapValues(gapList -> new Tuple2<>(TaskContext.getPartitionId(), gapList))
            .groupByKey(prints.tasks(rows.context()))
            .values()
            .flatMapToPair(gapLists -> answer(gapLists, prints));
    JavaRDD<long[]> repeated = Shuffles.send(answers, rows.getNumPartitions());
    int shift = prints.shift();
    Function<Boolean, Dataset<T>> half =
        unique ->
            Plans.withRows(
                dataset,
                rows.zipPartitions(
                    repeated,
                    (own, answered) -> {
                      BloomFilter filter = filter(answered);
                      return new FilteredIterator<>(
                          own,
                          row -> {
                            if (row.isNullAt(at)) {
                              return unique;
                            }
                            boolean found = filter.mightContain(row.getLong(at) >>> shift);
                            if (unique) {
                              probes.add(found ? 1L : 0L);
                            }
                            return unique != found;
                          });
                    }));
    return new Halves<>(half.apply(true), half.apply(false));
  }

  private static Iterator<Tuple2<Integer, long[]>> answer(
      Iterable<Tuple2<Integer, byte[]>> gapLists, Fingerprints prints) {
    List<Tuple2<Integer, byte[]>> all =
        StreamSupport.stream(gapLists.spliterator(), false).toList();
    long[] repeated = prints.tally(all.stream().map(Tuple2::_2).toList()).repeated();
    return all.stream()
        .map(gapList -> new Tuple2<>(gapList._1(), Fingerprints.among(gapList._2(), repeated)))
        .filter(answer -> answer._2().length > 0)
        .iterator();
  }

  private static BloomFilter filter(Iterator<long[]> answers) {
    List<long[]> all = new ArrayList<>();
    answers.forEachRemaining(all::add);

    BloomFilter filter =
        BloomFilter.create(all.stream().mapToLong(answer -> answer.length).sum(), FirstPass.FPP);
    all.forEach(filter::addAll);
    return filter;
  }
}
