package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.shuffle.FilteredIterator;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * The second pass of every dedup, which lets rows through where they are, with no shuffle. A judge
 * has named rows by their positions: a {@link Comparison} those that lost or those that won, and a
 * state those that are new. A task fails if it does not read the keys that the first pass did.
 *
 * @param term gives what a row adds to its partition's {@link Checksum}
 * @param expected for each partition, the first pass's count of rows and then its checksum
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record RowPass(JavaRDD<InternalRow> rows, Term term, long[] expected, Progress progress) {
  /** Reads a row's key. */
  public interface Term extends ToLongFunction<InternalRow>, Serializable {}

  /** What one partition's task checks, and a bit for each of its rows that the judge named. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Verdict(int partition, long rows, long sum, long[] named) {
    static Verdict of(int partition, long[] expected, Iterator<long[]> positions) {
      long rows = expected[2 * partition];
      long[] named = new long[Math.toIntExact(rows / Long.SIZE + 1)];
      while (positions.hasNext()) {
        for (long position : positions.next()) {
          long index = position & ((1L << RowLayout.INDEX_BITS) - 1);
          named[(int) (index / Long.SIZE)] |= 1L << index;
        }
      }
      return new Verdict(partition, rows, expected[2 * partition + 1], named);
    }

    boolean names(long index) {
      return index < rows && (named[(int) (index / Long.SIZE)] & (1L << index)) != 0;
    }

    void requireSame(Checksum read) {
      if (read.rows() != rows || read.sum() != sum) {
        throw new IllegalStateException(
            "the input changed during the run: partition %s had %s rows when Bloomfold read its keys, and now gives %s with other keys; run again once nothing rewrites its files"
                .formatted(partition, rows, read.rows()));
      }
    }
  }

  /**
   * Returns the rows that stay.
   *
   * @param positions those that the judge named, each in the partition of its row
   * @param keepsNamed whether the rows that were named stay, or the others that have a key
   * @param keepsKeyless whether the rows without a key stay
   */
  public JavaRDD<InternalRow> run(
      JavaRDD<long[]> positions, boolean keepsNamed, boolean keepsKeyless) {
    Broadcast<long[]> seen = JavaSparkContext.fromSparkContext(rows.context()).broadcast(expected);
    Term terms = term;
    Progress listener = progress;
    return rows.zipPartitions(
        positions.mapPartitionsWithIndex(
            (index, own) -> List.of(Verdict.of(index, seen.value(), own)).iterator(), false),
        (own, one) -> {
          Verdict verdict = one.next();
          Checksum read = new Checksum();
          long[] kept = {0};
          return new FilteredIterator<>(
              own,
              row -> {
                long key = terms.applyAsLong(row);
                boolean stays =
                    key == Checksum.NO_KEY
                        ? keepsKeyless
                        : verdict.names(read.rows()) == keepsNamed;
                read.add(key);
                kept[0] += stays ? 1 : 0;
                return stays;
              },
              () -> {
                verdict.requireSame(read);
                listener.passed(verdict.partition, kept[0], read.rows() - kept[0]);
              });
        });
  }
}
