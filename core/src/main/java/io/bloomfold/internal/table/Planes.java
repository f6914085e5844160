package io.bloomfold.internal.table;

import io.bloomfold.internal.kernel.Block;

/**
 * Arithmetic on counters stored as bit planes. The 256 counters of one block take {@code bits}
 * blocks in a row, lowest bit first, so one pass over words handles 64 counters at once.
 *
 * <p>In each method, {@code at} is the index of a word in the lowest plane, and a mask picks
 * counters.
 */
final class Planes {
  private Planes() {}

  /** Returns the counters that are at their maximum. */
  static long full(long[] words, int at, int bits) {
    long all = -1;
    for (int plane = 0; plane < bits; plane++) {
      all &= words[at + plane * Block.WORDS];
    }
    return all;
  }

  /** Returns the counters that are not zero. */
  static long nonZero(long[] words, int at, int bits) {
    long any = 0;
    for (int plane = 0; plane < bits; plane++) {
      any |= words[at + plane * Block.WORDS];
    }
    return any;
  }

  /**
   * Adds one to counters that are not full, or takes one from counters that are not zero.
   *
   * @param down 0 to add, or -1 to subtract
   */
  static void step(long[] words, int at, int bits, long mask, long down) {
    long carry = mask;
    for (int plane = 0; plane < bits; plane++) {
      long old = words[at + plane * Block.WORDS];
      words[at + plane * Block.WORDS] = old ^ carry;
      carry &= old ^ down;
    }
  }

  /** Returns the value of the counter at one bit of the word. */
  static int value(long[] words, int at, int bits, int bit) {
    int value = 0;
    for (int plane = 0; plane < bits; plane++) {
      value |= (int) ((words[at + plane * Block.WORDS] >>> bit) & 1) << plane;
    }
    return value;
  }

  /** Adds the counters of one slice to another's. A sum that is too large becomes the maximum. */
  static void add(Slice target, Slice other, int bits) {
    long[] words = target.words;
    for (int group = 0; group < target.length; group += bits * Block.WORDS) {
      int end = group + bits * Block.WORDS;
      for (int first = group; first < group + Block.WORDS; first++) {
        long carry = 0;
        for (int i = first; i < end; i += Block.WORDS) {
          long mine = words[target.offset + i];
          long theirs = other.words[other.offset + i];
          words[target.offset + i] = mine ^ theirs ^ carry;
          carry = carry(mine, theirs, carry);
        }
        for (int i = first; carry != 0 && i < end; i += Block.WORDS) {
          words[target.offset + i] |= carry;
        }
      }
    }
  }

  /**
   * Takes the counters of one slice from another's, and returns false if one passed zero.
   *
   * @param sticky whether full counters stay as they are
   */
  static boolean subtract(Slice target, Slice other, int bits, boolean sticky) {
    long[] words = target.words;
    long below = 0;
    for (int group = 0; group < target.length; group += bits * Block.WORDS) {
      for (int first = group; first < group + Block.WORDS; first++) {
        long stuck = sticky ? full(words, target.offset + first, bits) : 0;
        long borrow = 0;
        for (int i = first; i < group + bits * Block.WORDS; i += Block.WORDS) {
          long mine = words[target.offset + i];
          long theirs = other.words[other.offset + i] & ~stuck;
          words[target.offset + i] = mine ^ theirs ^ borrow;
          borrow = carry(~mine, theirs, borrow);
        }
        below |= borrow;
      }
    }
    return below == 0;
  }

  /** Returns whether {@link #add} would have to cut a sum short. */
  static boolean overflows(Slice one, Slice other, int bits) {
    for (int group = 0; group < one.length; group += bits * Block.WORDS) {
      for (int first = group; first < group + Block.WORDS; first++) {
        long carry = 0;
        for (int i = first; i < group + bits * Block.WORDS; i += Block.WORDS) {
          carry = carry(one.words[one.offset + i], other.words[other.offset + i], carry);
        }
        if (carry != 0) {
          return true;
        }
      }
    }
    return false;
  }

  static long countFull(Slice slice, int bits) {
    long count = 0;
    for (int group = 0; group < slice.length; group += bits * Block.WORDS) {
      for (int word = 0; word < Block.WORDS; word++) {
        count += Long.bitCount(full(slice.words, slice.offset + group + word, bits));
      }
    }
    return count;
  }

  private static long carry(long one, long other, long carry) {
    return (one & other) | (carry & (one ^ other));
  }
}
