package io.bloomfold.spark.internal.dedup;

import io.bloomfold.internal.kernel.Placement;
import org.apache.spark.sql.catalyst.InternalRow;

/** Sums up a partition's keys, so that the second pass can tell that it has read the same. */
final class Checksum {
  private final boolean ordered;
  private long rows;
  private long sum;

  /** Starts a sum that depends on the order of the rows, or one that does not. */
  Checksum(boolean ordered) {
    this.ordered = ordered;
  }

  void add(InternalRow row) {
    long hash = row.isNullAt(RowLayout.HASH) ? 0 : row.getLong(RowLayout.HASH);
    sum += Placement.mix(ordered ? hash + rows : hash);
    rows++;
  }

  long rows() {
    return rows;
  }

  long sum() {
    return sum;
  }
}
