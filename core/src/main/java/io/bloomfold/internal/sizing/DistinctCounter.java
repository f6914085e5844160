package io.bloomfold.internal.sizing;

import com.dynatrace.hash4j.distinctcount.UltraLogLog;
import io.bloomfold.internal.kernel.Placement;

/** Estimates how many distinct values there are, within 0.6%, in 16 KiB. It is stored in files. */
public final class DistinctCounter {
  private static final int PRECISION = 14;
  public static final int BYTES = 1 << PRECISION;

  /** A bound on the count allows for four standard errors of the estimate. */
  private static final double MARGIN = 1.025;

  private final UltraLogLog sketch;

  public DistinctCounter() {
    this(new byte[BYTES]);
  }

  /** Takes over the array of {@link #state()}. */
  public DistinctCounter(byte[] state) {
    sketch = UltraLogLog.wrap(state);
  }

  public void add(long value) {
    sketch.add(Placement.mix(value));
  }

  public void merge(DistinctCounter other) {
    sketch.add(other.sketch);
  }

  public long estimate() {
    return Math.round(sketch.getDistinctCountEstimate());
  }

  /** Returns a count to size a filter for, given how many values were added with repeats. */
  public long upperBound(long added) {
    // The constant covers small counts, where one collision is a large relative error.
    return Math.min(added, (long) (estimate() * MARGIN + 4));
  }

  public byte[] state() {
    return sketch.getState();
  }
}
