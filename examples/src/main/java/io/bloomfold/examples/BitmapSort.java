package io.bloomfold.examples;

import io.bloomfold.BitmapFilter;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/** Deduplicates and sorts integers exactly, in about a bit for each value of their range. */
public final class BitmapSort {
  private BitmapSort() {}

  /** Keeps the first of each value, in the order in which they came. */
  static int[] distinct(int[] values) {
    BitmapFilter seen = BitmapFilter.create();
    return IntStream.of(values).filter(seen::add).toArray();
  }

  static int[] sortedDistinct(int[] values) {
    // A bitmap's order is unsigned, so flipping the sign bit puts negative values first.
    RoaringBitmap present = new RoaringBitmap();
    IntStream.of(values).forEach(value -> present.add(value ^ Integer.MIN_VALUE));
    return present.stream().map(value -> value ^ Integer.MIN_VALUE).toArray();
  }

  public static void main(String[] arguments) {
    int[] values = {31, -4, 15, 9, 31, 2_000_000_000, -4, 6};
    System.out.println("distinct: " + Arrays.toString(distinct(values)));
    System.out.println("sorted: " + Arrays.toString(sortedDistinct(values)));
  }
}
