package io.bloomfold.spark.internal.dedup;

import io.bloomfold.internal.kernel.Placement;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * Sums up a partition's keys in their order, so that the second pass can tell that it has read the
 * same.
 */
public final class Checksum {
  /** Stands for the hash of a row that has no key. */
  public static final long NO_KEY = 0;

  private long rows;
  private long sum;

  /** Returns what a key with this hash adds to a checksum. It is never {@link #NO_KEY}. */
  public static long termOf(long hash) {
    return hash | 1;
  }

  /** Does the same for a row that has a {@link RowLayout}. */
  static long termOfRow(InternalRow row) {
    return row.isNullAt(RowLayout.HASH) ? NO_KEY : termOf(row.getLong(RowLayout.HASH));
  }

  public void add(long term) {
    sum += Placement.mix(term + 2 * rows++);
  }

  public long rows() {
    return rows;
  }

  public long sum() {
    return sum;
  }
}
