package io.bloomfold.spark;

import io.bloomfold.spark.internal.dedup.Distinct;
import java.util.List;
import org.apache.spark.sql.Dataset;

/** Exact deduplication that shuffles only the rows that may be duplicates. */
public final class Dedup {
  private Dedup() {}

  /**
   * Returns the rows of {@code dataset.dropDuplicates(columns)}: one row for each distinct key,
   * with null as a key like any other. With no columns, the whole row is the key.
   *
   * <p>This call runs a first pass over the key columns, and the result reads the dataset again, so
   * its files must not change in between. Where the dataset is not known to give the same rows
   * twice, or a filter would not pay, the result is the plain {@code dropDuplicates}, and the
   * reason is logged.
   */
  public static <T> Dataset<T> distinct(Dataset<T> dataset, String... columns) {
    return Distinct.of(dataset, List.of(columns.length == 0 ? dataset.columns() : columns));
  }
}
