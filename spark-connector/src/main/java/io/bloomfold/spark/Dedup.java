package io.bloomfold.spark;

import io.bloomfold.spark.internal.dedup.CountedDistinct;
import io.bloomfold.spark.internal.dedup.Distinct;
import io.bloomfold.spark.internal.dedup.NewRows;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Exact deduplication that shuffles only the rows that may be duplicates. */
public final class Dedup {
  private Dedup() {}

  /**
   * Returns the rows of {@code dataset.dropDuplicates(columns)}: one row for each distinct key,
   * with null as a key like any other. With no columns, the whole row is the key.
   *
   * <p>This call runs a first pass over the key columns, and the result reads the same files again;
   * it fails if one was rewritten in between. Where the dataset is not known to give the same rows
   * twice, or a filter would not pay, every row is shuffled, and the reason is logged.
   */
  public static <T> Dataset<T> distinct(Dataset<T> dataset, String... columns) {
    return Distinct.of(dataset, List.of(columns.length == 0 ? dataset.columns() : columns));
  }

  /**
   * Plans a dedup with options, and keeps its counts. With no columns, the whole row is the key.
   *
   * <p>Unlike {@link #distinct}, this always finishes its first pass and reads every column, and it
   * checkpoints a dataset that is not known to give the same rows twice.
   *
   * @throws IllegalArgumentException if there are URL rules and the key is not one string column
   */
  public static <T> DedupResult<T> plan(
      Dataset<T> dataset, DedupOptions options, String... columns) {
    return new DedupResult<>(
        CountedDistinct.of(
            dataset,
            List.of(columns.length == 0 ? dataset.columns() : columns),
            Optional.ofNullable(options.rules).map(UrlRules::normalizer),
            options.keepsEmptyKeys));
  }

  /**
   * Returns one row of the batch for each distinct key that the history does not have: the rows of
   * {@code dropDuplicates} and a {@code left_anti} join, with the batch's columns. As in that join,
   * a null key matches nothing. With no columns, all of the batch's are the key.
   *
   * <p>This call reads the history's keys once and the batch's twice, and the result reads the
   * batch again. {@link DedupState} keeps a history itself, and is faster.
   *
   * @throws IllegalArgumentException if either dataset lacks a column
   */
  public static Dataset<Row> newRows(Dataset<?> batch, Dataset<?> history, String... columns) {
    return NewRows.of(
        batch.toDF(), history, List.of(columns.length == 0 ? batch.columns() : columns));
  }
}
