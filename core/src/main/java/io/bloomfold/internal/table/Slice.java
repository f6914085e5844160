package io.bloomfold.internal.table;

import io.bloomfold.internal.kernel.Block;
import java.util.Arrays;

/**
 * A range of a filter's words: the unit in which filters move, merge and are stored, so that no
 * code needs one byte array of the whole. It is a view, and may share its array with the filter.
 */
public final class Slice {
  /** 256 KiB fits a core's cache, and is below the size that G1 treats as humongous. */
  public static final int BLOCKS = 8192;

  public static final int WORDS = BLOCKS * Block.WORDS;
  public static final int BYTES = BLOCKS * Block.BYTES;
  public static final int BITS = BLOCKS * Block.BITS;

  public final long[] words;
  public final int offset;
  public final int length;

  public Slice(long[] words, int offset, int length) {
    this.words = words;
    this.offset = offset;
    this.length = length;
  }

  /** Returns a new slice with every bit clear. */
  public static Slice allocate(int length) {
    return new Slice(new long[length], 0, length);
  }

  /** Returns how many slices hold this many blocks. */
  public static int count(long blocks) {
    return Math.toIntExact((blocks + BLOCKS - 1) / BLOCKS);
  }

  /** Returns the words in a slice: all but the last are full. */
  public static int length(long blocks, long index) {
    return (int) Math.min(BLOCKS, blocks - index * BLOCKS) * Block.WORDS;
  }

  /** Returns the number of set bits, or some number above {@code limit} if there are more. */
  public int bitCount(int limit) {
    int count = 0;
    for (int i = 0; i < length && count <= limit; i++) {
      count += Long.bitCount(words[offset + i]);
    }
    return count;
  }

  /** Returns the positions of the set bits, in order. */
  public int[] positions() {
    int[] positions = new int[bitCount(BITS)];
    int count = 0;
    for (int i = 0; count < positions.length; i++) {
      for (long rest = words[offset + i]; rest != 0; rest &= rest - 1) {
        positions[count++] = i * Long.SIZE + Long.numberOfTrailingZeros(rest);
      }
    }
    return positions;
  }

  public void set(int position) {
    words[offset + position / Long.SIZE] |= 1L << position;
  }

  public void or(Slice other) {
    long[] from = other.words;
    int start = offset;
    int end = start + length;
    if (other.offset == start) {
      // The JIT vectorizes the loop only when both arrays take the same index.
      for (int i = start; i < end; i++) {
        words[i] |= from[i];
      }
    } else {
      int shift = other.offset - start;
      for (int i = start; i < end; i++) {
        words[i] |= from[i + shift];
      }
    }
  }

  public void and(Slice other) {
    for (int i = 0; i < length; i++) {
      words[offset + i] &= other.words[other.offset + i];
    }
  }

  public boolean isEmpty() {
    return bitCount(0) == 0;
  }

  public boolean hasSameBits(Slice other) {
    // Arrays.equals is avoided: on Java 17 it reads out of bounds for a range past an array's first
    // 2 GiB.
    for (int i = 0; i < length; i++) {
      if (words[offset + i] != other.words[other.offset + i]) {
        return false;
      }
    }
    return true;
  }

  public Slice copy() {
    return new Slice(Arrays.copyOfRange(words, offset, offset + length), 0, length);
  }
}
