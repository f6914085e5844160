package io.bloomfold.internal.sizing;

import java.util.Set;

/** Checks of the arguments that size a filter, so that every entry point refuses them alike. */
public final class Require {
  public static final Set<Integer> COUNTER_BITS = Set.of(4, 8, 16);

  private Require() {}

  /** Returns a count of keys, which must not be negative. */
  public static long keys(long expectedKeys) {
    if (expectedKeys < 0) {
      throw new IllegalArgumentException(
          "the expected keys must not be negative, but are " + expectedKeys);
    }
    return expectedKeys;
  }

  /** Returns a rate that some filter can keep, for use before the count of keys is known. */
  public static double rate(double fpp) {
    return rate(fpp, 0);
  }

  /** Returns a rate that a filter of this many keys can keep. */
  public static double rate(double fpp, long keys) {
    probability(fpp);
    double collisions = RateModel.collisionRate(Math.max(1, keys));
    if (fpp <= collisions) {
      throw new IllegalArgumentException(
          "a rate of %s is impossible for %s keys: their 64-bit hashes alone collide at %s"
              .formatted(fpp, keys, collisions));
    }
    return fpp;
  }

  /** Returns the width of a counting filter's counters. */
  public static int counterBits(int bits) {
    if (!COUNTER_BITS.contains(bits)) {
      throw new IllegalArgumentException("counters must have 4, 8 or 16 bits, but have " + bits);
    }
    return bits;
  }

  public static void positive(String name, long value) {
    if (value < 1) {
      throw new IllegalArgumentException(name + " must be at least 1, but got " + value);
    }
  }

  /** Refuses a rate that is not above 0 and below 1. */
  public static void probability(double fpp) {
    if (!(fpp > 0 && fpp < 1)) {
      throw new IllegalArgumentException(
          "the false-positive rate must be above 0 and below 1, but is " + fpp);
    }
  }
}
