package io.bloomfold.internal.sizing;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What sizing needs to know about keys' values. Each task's statistics merge into those of the
 * whole.
 */
public final class KeyStats {
  private final DistinctCounter distinct;
  private long count;
  private long min = Long.MAX_VALUE;
  private long max = Long.MIN_VALUE;

  public KeyStats() {
    distinct = new DistinctCounter();
  }

  /** Reads what {@link #toBytes()} gave. */
  public KeyStats(byte[] bytes) {
    distinct = new DistinctCounter(Arrays.copyOf(bytes, DistinctCounter.BYTES));
    ByteBuffer rest = ByteBuffer.wrap(bytes).position(DistinctCounter.BYTES);
    count = rest.getLong();
    min = rest.getLong();
    max = rest.getLong();
  }

  public void add(long[] values) {
    count += values.length;
    for (long value : values) {
      distinct.add(value);
      min = Math.min(min, value);
      max = Math.max(max, value);
    }
  }

  public KeyStats merge(KeyStats other) {
    distinct.merge(other.distinct);
    count += other.count;
    min = Math.min(min, other.min);
    max = Math.max(max, other.max);
    return this;
  }

  /** Returns how many values there were, with repeats. */
  public long count() {
    return count;
  }

  /** Returns a number that is all but certainly at least the count of distinct values. */
  public long distinctBound() {
    return distinct.upperBound(count);
  }

  /** Returns how many integers lie from the least value to the greatest. */
  public double range() {
    return count == 0 ? 0 : (double) max - (double) min + 1;
  }

  public DistinctCounter distinct() {
    return distinct;
  }

  public byte[] toBytes() {
    return ByteBuffer.allocate(DistinctCounter.BYTES + 3 * Long.BYTES)
        .put(distinct.state())
        .putLong(count)
        .putLong(min)
        .putLong(max)
        .array();
  }
}
