package io.bloomfold.internal.kernel;

/** Handles a block as four longs. */
final class ScalarKernel implements Kernel {
  @Override
  public boolean set(long[] words, int at, int hash) {
    long fresh = or(words, at, Block.mask(hash, Block.SALT_0, Block.SALT_1));
    fresh |= or(words, at + 1, Block.mask(hash, Block.SALT_2, Block.SALT_3));
    fresh |= or(words, at + 2, Block.mask(hash, Block.SALT_4, Block.SALT_5));
    fresh |= or(words, at + 3, Block.mask(hash, Block.SALT_6, Block.SALT_7));
    return fresh != 0;
  }

  @Override
  public boolean test(long[] words, int at, int hash) {
    long missing = Block.mask(hash, Block.SALT_0, Block.SALT_1) & ~words[at];
    missing |= Block.mask(hash, Block.SALT_2, Block.SALT_3) & ~words[at + 1];
    // In a full filter, nine absent keys in ten end here.
    if (missing != 0) {
      return false;
    }
    missing |= Block.mask(hash, Block.SALT_4, Block.SALT_5) & ~words[at + 2];
    missing |= Block.mask(hash, Block.SALT_6, Block.SALT_7) & ~words[at + 3];
    return missing == 0;
  }

  @Override
  public boolean count(long[] planes, int at, long[] present, int to, int hash, long down) {
    boolean known = test(present, to, hash);
    if (known || down == 0) {
      present[to] = step(planes, at, Block.mask(hash, Block.SALT_0, Block.SALT_1), down);
      present[to + 1] = step(planes, at + 1, Block.mask(hash, Block.SALT_2, Block.SALT_3), down);
      present[to + 2] = step(planes, at + 2, Block.mask(hash, Block.SALT_4, Block.SALT_5), down);
      present[to + 3] = step(planes, at + 3, Block.mask(hash, Block.SALT_6, Block.SALT_7), down);
    }
    return known;
  }

  /** Ripples a carry or a borrow through one word of each plane, and returns their OR. */
  private static long step(long[] planes, int at, long mask, long down) {
    long ones = planes[at];
    long twos = planes[at + Block.WORDS];
    long fours = planes[at + 2 * Block.WORDS];
    long eights = planes[at + 3 * Block.WORDS];
    long toOnes = mask & ~(ones & twos & fours & eights);
    long toTwos = toOnes & (ones ^ down);
    long toFours = toTwos & (twos ^ down);
    long toEights = toFours & (fours ^ down);
    planes[at] = ones ^ toOnes;
    planes[at + Block.WORDS] = twos ^ toTwos;
    planes[at + 2 * Block.WORDS] = fours ^ toFours;
    planes[at + 3 * Block.WORDS] = eights ^ toEights;
    return (ones ^ toOnes) | (twos ^ toTwos) | (fours ^ toFours) | (eights ^ toEights);
  }

  private static long or(long[] words, int at, long mask) {
    long old = words[at];
    words[at] = old | mask;
    return mask & ~old;
  }

  @Override
  public String toString() {
    return "scalar";
  }
}
