package io.bloomfold.spark.internal.dedup;

/** Sorts short, evenly spread numbers several times as fast as {@code Arrays.sort}. */
final class RadixSort {
  /** Few enough places to write to that all of them stay in cache. */
  private static final int WIDEST_DIGIT = 11;

  private RadixSort() {}

  /**
   * Sorts the first {@code count} values by their low {@code bits} bits, and returns the array that
   * holds the result. That may be the given one.
   */
  static long[] sort(long[] values, int count, int bits) {
    int passes = (bits + WIDEST_DIGIT - 1) / WIDEST_DIGIT;
    int width = (bits + passes - 1) / passes;
    int mask = (1 << width) - 1;
    long[] from = values;
    long[] to = new long[count];
    for (int shift = 0; shift < bits; shift += width) {
      int[] starts = new int[mask + 2];
      for (int i = 0; i < count; i++) {
        starts[((int) (from[i] >>> shift) & mask) + 1]++;
      }
      for (int digit = 0; digit < mask; digit++) {
        starts[digit + 1] += starts[digit];
      }
      for (int i = 0; i < count; i++) {
        to[starts[(int) (from[i] >>> shift) & mask]++] = from[i];
      }
      long[] sorted = to;
      to = from;
      from = sorted;
    }
    return from;
  }
}
