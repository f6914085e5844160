package io.bloomfold.cli.internal.local;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.LongAdder;

/**
 * Finds the hashes that occur more than once, and a few others. A hash's bits lie in one word,
 * which one atomic operation sets, so of two threads with one hash at least one sees that it
 * repeats.
 */
final class RepeatFilter {
  private static final VarHandle WORDS = MethodHandles.arrayElementVarHandle(long[].class);
  private static final int BITS_SET = 5;
  private static final int ROWS_PER_WORD = 4;

  /** Lengths are multiples of this, so that they can be halved. */
  private static final int GRAIN = 1 << 11;

  private final LongAdder repeats = new LongAdder();
  private long[] seen;
  private long[] repeated;

  /** Takes three bytes a row, or less if it must. Too few only let more hashes pass. */
  RepeatFilter(long rows, long mostBytes) {
    long words = Math.min(Math.min(rows / ROWS_PER_WORD, mostBytes / 12), 1 << 30);
    seen = new long[(int) (words / GRAIN + 1) * GRAIN];
    repeated = new long[seen.length / 2];
  }

  /** Adds some hashes, from any thread, and overwrites the one after them. */
  void add(long[] hashes, int count) {
    long[] words = seen;
    // An atomic operation waits for its cache miss, whereas these loads overlap.
    long touched = 0;
    for (int i = 0; i < count; i++) {
      touched += words[index(hashes[i], words)];
    }
    int again = 0;
    for (int i = 0; i < count; i++) {
      long hash = hashes[i];
      if (set(words, hash)) {
        hashes[again++] = hash;
      }
    }
    for (int i = 0; i < again; i++) {
      touched += repeated[index(hashes[i], repeated)];
    }
    for (int i = 0; i < again; i++) {
      set(repeated, hashes[i]);
    }
    hashes[count] = touched;
    repeats.add(again);
  }

  /**
   * Ends the adding, and returns about how many different keys of so many rows will pass, at most.
   */
  long finish(long rows) {
    seen = new long[0];
    long bits = 0;
    for (long word : repeated) {
      bits += Long.bitCount(word);
    }
    double fill = bits / (double) Long.SIZE / repeated.length;
    // A filter that is nearly empty is folded, so that more of it stays in the cache.
    for (; fill < 0.1 && repeated.length % 2 == 0; fill *= 2) {
      long[] half = new long[repeated.length / 2];
      for (int word = 0; word < half.length; word++) {
        half[word] = repeated[2 * word] | repeated[2 * word + 1];
      }
      repeated = half;
    }
    return Math.min(rows, repeats.sum() + (long) (rows * 2 * Math.pow(fill, BITS_SET)));
  }

  boolean mayRepeat(long hash) {
    long mask = mask(hash);
    return (repeated[index(hash, repeated)] & mask) == mask;
  }

  /** Sets a hash's bits, and returns whether all were set before. */
  private static boolean set(long[] words, long hash) {
    int index = index(hash, words);
    long mask = mask(hash);
    return (words[index] & mask) == mask
        || ((long) WORDS.getAndBitwiseOr(words, index, mask) & mask) == mask;
  }

  private static int index(long hash, long[] words) {
    return (int) (((hash >>> Integer.SIZE) * words.length) >>> Integer.SIZE);
  }

  private static long mask(long hash) {
    return 1L << hash
        | 1L << (hash >>> 6)
        | 1L << (hash >>> 12)
        | 1L << (hash >>> 18)
        | 1L << (hash >>> 24);
  }
}
