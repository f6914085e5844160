package io.bloomfold.internal.table;

import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.kernel.Placement;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Lock-free adds to a dense table. */
public final class AtomicProbes {
  private static final VarHandle WORD = MethodHandles.arrayElementVarHandle(long[].class);

  private AtomicProbes() {}

  /**
   * Adds a value, and returns true to at most one caller ever.
   *
   * <p>Every thread sets a key's words in the same order, and the key is new to the thread that
   * completes the last word it found incomplete. Two threads that found the same word race on one
   * atomic OR. A thread that found an earlier word last saw the other's word complete; if the other
   * completed it, it had set all earlier words by then, so this thread changes nothing.
   */
  public static boolean add(BloomTable table, long value) {
    long[] words = table.array().dense();
    if (words == null) {
      throw ReadOnlyWords.refusal();
    }
    Placement placement = table.placement();
    long first = placement.first(value);
    if (placement.rounds() == 1) {
      return addOneRound(words, BlockArray.offset(placement.block(first)), (int) first);
    }
    int last = lastIncomplete(words, placement, first);
    boolean fresh = false;
    for (int step = 0; step <= last; step++) {
      long hash = Placement.round(first, step / Block.WORDS);
      int at = BlockArray.offset(placement.block(hash)) + step % Block.WORDS;
      fresh = or(words, at, Block.mask((int) hash, step % Block.WORDS));
    }
    return fresh;
  }

  /** ORs a slice into one that other threads are changing. */
  public static void or(Slice target, Slice other) {
    for (int i = 0; i < target.length; i++) {
      or(target.words, target.offset + i, other.words[other.offset + i]);
    }
  }

  /** Adds to a filter of one round. Without the loops, that takes a third less time. */
  private static boolean addOneRound(long[] words, int at, int hash) {
    long lacking0 = lacking(words, at, hash, 0);
    long lacking1 = lacking(words, at, hash, 1);
    long lacking2 = lacking(words, at, hash, 2);
    long lacking3 = lacking(words, at, hash, 3);
    if ((lacking0 | lacking1 | lacking2 | lacking3) == 0) {
      return false;
    }
    // An OR with nothing lacking changes nothing, and costs less than a branch that is hard to
    // predict.
    boolean changed0 = or(words, at, lacking0);
    boolean changed1 = or(words, at + 1, lacking1);
    boolean changed2 = or(words, at + 2, lacking2);
    boolean changed3 = or(words, at + 3, lacking3);
    return changed3
        || (lacking3 == 0
            && (changed2 || (lacking2 == 0 && (changed1 || (lacking1 == 0 && changed0)))));
  }

  private static long lacking(long[] words, int at, int hash, int word) {
    return Block.mask(hash, word) & ~(long) WORD.getVolatile(words, at + word);
  }

  /** Returns the last step, counted over rounds and words, that lacks a bit, or -1. */
  private static int lastIncomplete(long[] words, Placement placement, long first) {
    for (int round = placement.rounds() - 1; round >= 0; round--) {
      long hash = Placement.round(first, round);
      int at = BlockArray.offset(placement.block(hash));
      int lacking = 0;
      for (int word = 0; word < Block.WORDS; word++) {
        long missing = lacking(words, at, (int) hash, word);
        lacking |= (int) ((missing | -missing) >>> (Long.SIZE - 1)) << word;
      }
      if (lacking != 0) {
        return round * Block.WORDS + Integer.SIZE - 1 - Integer.numberOfLeadingZeros(lacking);
      }
    }
    return -1;
  }

  private static boolean or(long[] words, int at, long mask) {
    return ((long) WORD.getAndBitwiseOr(words, at, mask) & mask) != mask;
  }
}
