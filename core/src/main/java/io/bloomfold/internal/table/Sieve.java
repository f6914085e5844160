package io.bloomfold.internal.table;

import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.kernel.Kernels;
import io.bloomfold.internal.kernel.Placement;
import java.util.Arrays;

/**
 * Looks many values up in a table that fits the cache. Without vectors, a look-up's time goes to
 * multiplications and to mispredicted branches. So this tests one word of each block with no
 * branch, which rules out three absent keys in four, and goes on with only the others.
 */
public final class Sieve {
  private static final int CHUNK = 512;

  private final BloomTable table;
  private final long[] hashes = new long[CHUNK];
  private final int[] offsets = new int[CHUNK];
  private final int[] candidates = new int[CHUNK];

  private Sieve(BloomTable table) {
    this.table = table;
  }

  /** Answers the values from the first on, as long as that pays, and returns how many. */
  public static int answerSome(BloomTable table, long[] values, boolean[] out) {
    long[] words = table.array().dense();
    if (!Kernels.IS_SCALAR || words == null || values.length < 2 * CHUNK) {
      return 0;
    }
    Sieve sieve = new Sieve(table);
    int done = 0;
    // Where nearly all keys pass, the branches of a plain look-up are predicted.
    for (int passed = 0; passed < CHUNK * 7 / 8 && done + CHUNK <= values.length; done += CHUNK) {
      passed = sieve.sift(words, values, done, out);
    }
    return done;
  }

  /** Answers one chunk, and returns how many values passed the first round. */
  private int sift(long[] words, long[] values, int from, boolean[] out) {
    Placement placement = table.placement();
    System.arraycopy(values, from, hashes, 0, CHUNK);
    for (int i = 0; i < CHUNK; i++) {
      hashes[i] = placement.first(hashes[i]);
    }
    for (int i = 0; i < CHUNK; i++) {
      offsets[i] = BlockArray.offset(placement.block(hashes[i]));
    }
    int left = 0;
    for (int i = 0; i < CHUNK; i++) {
      candidates[left] = i;
      left += Block.hasFirstWord(words, offsets[i], (int) hashes[i]);
    }
    int passed = 0;
    for (int at = 0; at < left; at++) {
      int i = candidates[at];
      candidates[passed] = i;
      passed += Block.hasSecondWord(words, offsets[i], (int) hashes[i]);
    }
    Arrays.fill(out, from, from + CHUNK, false);
    left = passed;
    passed = 0;
    for (int at = 0; at < left; at++) {
      int i = candidates[at];
      candidates[passed] = i;
      passed += Block.hasLastWords(words, offsets[i], (int) hashes[i]);
    }
    for (int at = 0; at < passed; at++) {
      out[from + candidates[at]] = table.containsLaterRounds(words, hashes[candidates[at]]);
    }
    return passed;
  }
}
