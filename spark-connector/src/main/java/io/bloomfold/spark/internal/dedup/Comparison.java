package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.shuffle.PortionIterator;
import io.bloomfold.spark.internal.shuffle.Shuffles;
import java.io.Serializable;
import java.util.Collections;
import java.util.Iterator;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.Tuple2;

/**
 * The judge of a batch and its history: it shuffles the suspects by their hashes, and compares.
 *
 * @param namesWinners whether it names the rows that stay, and not those that lose. Every row must
 *     then be a suspect, and one that loses inside its own partition is never shuffled.
 */
record Comparison(RowLayout layout, int tasks, boolean namesWinners, Progress progress)
    implements Serializable {
  /** Runs the comparison, and returns the positions that it names, each in its own partition. */
  JavaRDD<long[]> named(JavaRDD<InternalRow> suspects, int partitions) {
    JavaRDD<long[]> compared =
        Shuffles.send(
                JavaPairRDD.fromJavaRDD(suspects.mapPartitionsWithIndex(this::send, false)), tasks)
            .mapPartitions(
                records ->
                    new PortionIterator<>(records, new ComparingTask(layout, namesWinners)::next));
    JavaRDD<long[]> named =
        Values.route(compared, partitions, position -> (int) (position >>> RowLayout.INDEX_BITS));
    // This runs the stages that write the shuffle, so that what they read can be freed.
    named.mapPartitions(unread -> Collections.emptyIterator()).collectPartitions(new int[] {0});
    return named;
  }

  private Iterator<Tuple2<Integer, Object>> send(int partition, Iterator<InternalRow> suspects) {
    SuspectSender sender =
        new SuspectSender(layout, tasks, namesWinners, rows -> progress.compared(partition, rows));
    return new PortionIterator<>(suspects, sender::send);
  }
}
