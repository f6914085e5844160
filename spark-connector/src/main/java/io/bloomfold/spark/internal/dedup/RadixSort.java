package io.bloomfold.spark.internal.dedup;

/** Sorts short, evenly spread numbers several times as fast as {@code Arrays.sort}. */
final class RadixSort {
  /** Few enough places to write to that all of them stay in cache. */
  private static final int WIDEST_DIGIT = 9;

  /** The first pass cuts the values into ranges of about this many bits of count. */
  private static final int RANGE_BITS = 13;

  private RadixSort() {}

  /**
   * Sorts values by their low {@code bits} bits, and returns the array that holds the result. That
   * may be the given one. Only one pass leaves the cache: the first, by the top digit.
   */
  static long[] sort(long[] values, int bits) {
    int countBits = Integer.SIZE - Integer.numberOfLeadingZeros(values.length);
    int top = Math.max(0, Math.min(WIDEST_DIGIT, countBits - RANGE_BITS));
    int passes = (bits - top + WIDEST_DIGIT - 1) / WIDEST_DIGIT;
    int width = (bits - top + passes - 1) / passes;
    long[] other = new long[values.length];
    int start = 0;
    for (int end : pass(values, other, 0, values.length, bits - top, top)) {
      for (int pass = 0; pass < passes; pass++) {
        boolean back = pass % 2 == 0;
        pass(back ? other : values, back ? values : other, start, end, pass * width, width);
      }
      start = end;
    }
    return passes % 2 == 0 ? other : values;
  }

  /** Sorts a range by one digit, and returns where each digit's values end. */
  private static int[] pass(long[] from, long[] to, int start, int end, int shift, int width) {
    int mask = (1 << width) - 1;
    int[] next = new int[mask + 1];
    for (int i = start; i < end; i++) {
      next[(int) (from[i] >>> shift) & mask]++;
    }
    for (int digit = 0, at = start; digit <= mask; digit++) {
      int count = next[digit];
      next[digit] = at;
      at += count;
    }
    for (int i = start; i < end; i++) {
      to[next[(int) (from[i] >>> shift) & mask]++] = from[i];
    }
    return next;
  }
}
