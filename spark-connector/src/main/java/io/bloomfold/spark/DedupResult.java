package io.bloomfold.spark;

import io.bloomfold.spark.internal.dedup.CountedDistinct;
import org.apache.spark.sql.Dataset;

/** The rows of {@link Dedup#plan}. Its counts are valid after the first action on all of them. */
public final class DedupResult<T> {
  private final CountedDistinct<T> counted;

  DedupResult(CountedDistinct<T> counted) {
    this.counted = counted;
  }

  /** Returns one row for each key, with the input's columns. */
  public Dataset<T> rows() {
    return counted.rows();
  }

  /** Returns the number of the input's rows. */
  public long rowsIn() {
    return counted.rowsIn();
  }

  /** Returns the rows that {@link DedupOptions#keepingEmptyKeys()} kept. */
  public long keylessRows() {
    return counted.keylessRows();
  }

  /** Returns the rows whose URL could not be parsed, and so was compared as it is. */
  public long unparsedUrls() {
    return counted.unparsedUrls();
  }

  /** Returns the rows that were dropped. They are counted apart from {@link #rowsIn()}. */
  public long duplicates() {
    return counted.duplicates().getAsLong();
  }

  /** Returns the rows that were certainly unique, and so skipped the shuffle. */
  public long skippedRows() {
    return counted.skippedRows();
  }
}
