package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.shuffle.FilteredIterator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.Tuple2;

/**
 * A dedup's second pass, which lets rows through where they are, with no shuffle. A task fails if
 * it does not read the keys that the first pass did.
 */
final class RowPass {
  private final JavaRDD<InternalRow> rows;
  private final boolean ordered;
  private final Progress progress;

  /** Each partition's count of rows, and then its checksum. */
  private final Broadcast<long[]> expected;

  RowPass(JavaRDD<InternalRow> rows, boolean ordered, KeySummary first, Progress progress) {
    long[] seen = new long[2 * rows.getNumPartitions()];
    for (KeySummary.Partition partition : first.partitions()) {
      seen[2 * partition.index()] = partition.rows();
      seen[2 * partition.index() + 1] = partition.checksum();
    }
    this.rows = rows;
    this.ordered = ordered;
    this.progress = progress;
    this.expected = JavaSparkContext.fromSparkContext(rows.context()).broadcast(seen);
  }

  /** Returns all rows but those at some positions, which are in the partitions that they name. */
  JavaRDD<InternalRow> withoutPositions(JavaRDD<long[]> lost) {
    Broadcast<long[]> seen = expected;
    return without(
        lost.mapPartitionsWithIndex(
            (index, positions) -> List.of(isAt(positions, seen.value()[2 * index])).iterator(),
            false));
  }

  /** Returns all rows but those that pass their partition's test. */
  JavaRDD<InternalRow> without(JavaRDD<Predicate<InternalRow>> tests) {
    Broadcast<long[]> seen = expected;
    boolean inOrder = ordered;
    Progress listener = progress;
    JavaRDD<Tuple2<Integer, Predicate<InternalRow>>> numbered =
        tests.mapPartitionsWithIndex(
            (index, test) -> List.of(new Tuple2<>(index, test.next())).iterator(), false);
    return rows.zipPartitions(
        numbered,
        (own, one) -> {
          Tuple2<Integer, Predicate<InternalRow>> test = one.next();
          Checksum read = new Checksum(inOrder);
          long[] dropped = {0};
          return new FilteredIterator<>(
              own,
              row -> {
                read.add(row);
                boolean drops = test._2().test(row);
                dropped[0] += drops ? 1 : 0;
                return !drops;
              },
              () -> {
                requireSame(test._1(), read, seen.value());
                listener.passed(test._1(), read.rows() - dropped[0], dropped[0]);
              });
        });
  }

  /** Returns a test that must be given each row in turn. */
  private static Predicate<InternalRow> isAt(Iterator<long[]> positions, long rows) {
    long[] bits = new long[Math.toIntExact(rows / Long.SIZE + 1)];
    positions.forEachRemaining(
        chunk -> {
          for (long position : chunk) {
            long index = position & ((1L << RowLayout.INDEX_BITS) - 1);
            bits[(int) (index / Long.SIZE)] |= 1L << index;
          }
        });
    long[] next = {0};
    return row -> {
      long index = next[0]++;
      return index < rows && (bits[(int) (index / Long.SIZE)] & (1L << index)) != 0;
    };
  }

  private static void requireSame(int partition, Checksum read, long[] seen) {
    if (read.rows() != seen[2 * partition] || read.sum() != seen[2 * partition + 1]) {
      throw new IllegalStateException(
          "the input has changed since Bloomfold read its keys: partition %s had %s rows, and now gives %s with other keys; run the query again once nothing rewrites its files"
              .formatted(partition, seen[2 * partition], read.rows()));
    }
  }
}
