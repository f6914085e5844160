package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.shuffle.FilteredIterator;
import io.bloomfold.spark.internal.shuffle.PortionIterator;
import io.bloomfold.spark.internal.shuffle.Shuffles;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.Tuple2;

/**
 * The exact comparison of the suspects, which are shuffled by their hashes. A shuffled record is a
 * pack of rows, or else the positions of rows that lost before the shuffle.
 */
record Comparison(RowLayout layout, int tasks, Progress progress) implements Serializable {

  /** Runs the shuffle, and returns the rows that stay. */
  JavaRDD<InternalRow> kept(JavaRDD<InternalRow> suspects) {
    return outcomes(written(shuffle(suspects)))
        .flatMap(
            outcome -> {
              List<InternalRow> own = new ArrayList<>(outcome.kept());
              own.removeIf(RowLayout::isOfHistory);
              progress.kept(own.size());
              return own.iterator();
            });
  }

  /** Runs the comparison, and returns the positions that lost, in the partitions that they name. */
  JavaRDD<long[]> lost(JavaRDD<InternalRow> suspects, int partitions) {
    return written(
        Values.route(
            outcomes(shuffle(suspects)).map(ComparingTask.Outcome::lost),
            partitions,
            position -> (int) (position >>> RowLayout.INDEX_BITS)));
  }

  private JavaRDD<ComparingTask.Outcome> outcomes(JavaRDD<Object> shuffled) {
    return shuffled.mapPartitions(records -> new ComparingTask(layout).run(records));
  }

  /** Runs the stages that write a shuffle, so that what they read can be freed. */
  private static <T> JavaRDD<T> written(JavaRDD<T> shuffled) {
    shuffled.mapPartitions(unread -> Collections.emptyIterator()).collectPartitions(new int[] {0});
    return shuffled;
  }

  /** Sends rows with equal hashes to one task. */
  private JavaRDD<Object> shuffle(JavaRDD<InternalRow> suspects) {
    JavaRDD<Tuple2<Integer, Object>> records =
        suspects.mapPartitionsWithIndex(
            (index, rows) -> {
              SuspectSender sender = new SuspectSender(layout, tasks);
              long[] count = {0};
              Iterator<InternalRow> counted =
                  new FilteredIterator<>(
                      rows, row -> ++count[0] > 0, () -> progress.compared(index, count[0]));
              return new PortionIterator<>(counted, sender::send);
            },
            false);
    return Shuffles.send(JavaPairRDD.fromJavaRDD(records), tasks);
  }
}
