package io.bloomfold.internal.sizing;

/** Chooses the rounds and the number of blocks for a rate or for a memory budget. */
public final class Sizes {
  /** 32 TiB: far past any one filter, so that sharded ones can be planned. */
  public static final long MAX_BLOCKS = 1L << 40;

  /** Ten rounds already reach the collision rate of a 64-bit hash. */
  public static final int MAX_ROUNDS = 16;

  /** A round buys the most per bit of memory when it passes about this share of absent keys. */
  private static final double BEST_ROUND_RATE = 0.015;

  /**
   * A block count keeps this many leading bits. That costs at most 0.4% of space, and leaves a
   * large count many factors of two to fold by.
   */
  private static final int SIGNIFICANT_BITS = 9;

  private Sizes() {}

  /** Returns the rounds that reach a rate in the least space. They do not depend on the keys. */
  public static int roundsForRate(double rate) {
    long rounds = Math.round(StrictMath.log(rate) / StrictMath.log(BEST_ROUND_RATE));
    return (int) Math.max(1, Math.min(MAX_ROUNDS, rounds));
  }

  /** Returns the rounds that give the lowest rate in a fixed space. */
  public static int roundsForSpace(long keys, long blocks) {
    int rounds = 1;
    while (rounds < MAX_ROUNDS
        && RateModel.promisedRate(keys, blocks, rounds + 1)
            < 0.99 * RateModel.promisedRate(keys, blocks, rounds)) {
      rounds++;
    }
    return rounds;
  }

  /** Returns the fewest blocks that keep a rate, or more than {@link #MAX_BLOCKS} if none do. */
  public static long blocksForRate(long keys, double rate, int rounds) {
    long low = 1;
    long high = MAX_BLOCKS + 1;
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (RateModel.promisedRate(keys, middle, rounds) <= rate) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return foldableAtMost(low + step(low) - 1);
  }

  /** Returns the largest foldable block count that does not exceed the given one. */
  public static long foldableAtMost(long blocks) {
    return blocks & -step(blocks);
  }

  private static long step(long blocks) {
    return Math.max(1, Long.highestOneBit(blocks) >>> (SIGNIFICANT_BITS - 1));
  }
}
