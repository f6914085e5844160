package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shuffle.FilteredIterator;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.util.CollectionAccumulator;

/**
 * Counts the rows that pass one point of a plan. A partition that is computed again counts once.
 */
public final class RowCount {
  /** Pairs of a partition and its rows. */
  private final CollectionAccumulator<long[]> partitions;

  RowCount(SparkContext context) {
    partitions = context.collectionAccumulator();
  }

  /** Returns the same rows, counted. */
  <T> Dataset<T> of(Dataset<T> dataset) {
    CollectionAccumulator<long[]> counts = partitions;
    return Plans.withRows(
        dataset,
        Plans.rows(dataset)
            .mapPartitionsWithIndex(
                (index, rows) -> {
                  long[] count = {index, 0};
                  return new FilteredIterator<>(
                      rows, row -> ++count[1] > 0, () -> counts.add(count));
                },
                true));
  }

  public long value() {
    Map<Long, Long> rows = new HashMap<>();
    partitions.value().forEach(count -> rows.put(count[0], count[1]));
    return rows.values().stream().mapToLong(Long::longValue).sum();
  }
}
