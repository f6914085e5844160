package io.bloomfold.internal.kernel;

/** Handles a block as four longs, without a branch. */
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
    missing |= Block.mask(hash, Block.SALT_4, Block.SALT_5) & ~words[at + 2];
    missing |= Block.mask(hash, Block.SALT_6, Block.SALT_7) & ~words[at + 3];
    return missing == 0;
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
