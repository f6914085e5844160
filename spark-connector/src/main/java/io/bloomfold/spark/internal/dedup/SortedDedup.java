package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import io.bloomfold.spark.internal.shuffle.FilteredIterator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * The exact dedup of many rows, whose keys are equal only when their bytes are. Rows are shuffled
 * by their hashes and sorted by them, and keys are compared only where hashes are equal. Spark's
 * aggregate puts each row into a large hash table on both sides of its shuffle, which takes longer.
 * The sort is Spark's, so it spills.
 */
final class SortedDedup {
  /** Fewer rows than this are not worth a task, or a plan that Spark cannot see into. */
  static final long LEAST_ROWS = 100_000;

  private SortedDedup() {}

  /** Keeps one row for each key, of about {@code count} rows. */
  static <T> Dataset<T> of(Dataset<T> dataset, RowKey key, long count) {
    List<Attribute> columns = Plans.columns(dataset);
    int hashAt = columns.size();
    List<Expression> keyFields =
        key.columns().stream()
            .<Expression>map(
                column -> new BoundReference(columns.indexOf(column), column.dataType(), true))
            .toList();
    Column hash = key.hash();

    int most = Shim.engine(dataset.sparkSession()).sessionState().conf().numShufflePartitions();
    int partitions = (int) Math.min(most, count / LEAST_ROWS + 1);
    JavaRDD<InternalRow> thinned =
        Plans.rows(Plans.withLastColumn(dataset, hash))
            .mapPartitions(
                rows ->
                    new FilteredIterator<>(
                        rows, new FrequentKeyDropper(projection(keyFields), hashAt)));
    Dataset<Row> arrived =
        Plans.withLastColumn(
            Plans.withRows(dataset, PackedRows.shuffle(thinned, hashAt, partitions)), hash);
    Dataset<Row> sorted =
        arrived.sortWithinPartitions(Shim.column(Plans.columns(arrived).get(hashAt)));
    return Plans.withRows(
        dataset,
        Plans.rows(sorted)
            .mapPartitions(
                rows ->
                    new FilteredIterator<>(rows, new FirstOfKey(projection(keyFields), hashAt))));
  }

  private static UnsafeProjection projection(List<Expression> fields) {
    return UnsafeProjection.create(Seqs.<Expression>of(fields));
  }

  /** Passes the first row of each key, among rows in the order of their hashes. */
  private static final class FirstOfKey implements Predicate<InternalRow> {
    private final UnsafeProjection keyOf;
    private final int hashAt;
    private final Set<UnsafeRow> colliding = new HashSet<>();
    private @Nullable UnsafeRow first;
    private long hash;

    FirstOfKey(UnsafeProjection keyOf, int hashAt) {
      this.keyOf = keyOf;
      this.hashAt = hashAt;
    }

    @Override
    public boolean test(InternalRow row) {
      UnsafeRow key = keyOf.apply(row);
      if (first != null && row.getLong(hashAt) == hash) {
        return !key.equals(first) && colliding.add(key.copy());
      }
      first = key.copy();
      hash = row.getLong(hashAt);
      colliding.clear();
      return true;
    }
  }

  /**
   * Drops most rows of a frequent key before the shuffle, where they would all go to one task. A
   * key is copied only once its hash has come twice, so the others cost next to nothing.
   */
  private static final class FrequentKeyDropper implements Predicate<InternalRow> {
    private static final int SLOTS = 1 << 14;
    private static final long MOST_BYTES = 8 << 20;

    private final UnsafeProjection keyOf;
    private final int hashAt;
    private final long[] recent = new long[SLOTS];
    private final Set<UnsafeRow> frequent = new HashSet<>();
    private long bytes;

    FrequentKeyDropper(UnsafeProjection keyOf, int hashAt) {
      this.keyOf = keyOf;
      this.hashAt = hashAt;
    }

    @Override
    public boolean test(InternalRow row) {
      long hash = row.getLong(hashAt);
      int slot = (int) hash & (SLOTS - 1);
      if (recent[slot] != hash) {
        recent[slot] = hash;
        return true;
      }
      UnsafeRow key = keyOf.apply(row);
      if (frequent.contains(key)) {
        return false;
      }
      if (frequent.size() == SLOTS || bytes > MOST_BYTES) {
        frequent.clear();
        bytes = 0;
      }
      bytes += key.getSizeInBytes();
      return frequent.add(key.copy());
    }
  }
}
