package io.bloomfold.internal.kernel;

/** Sets and tests a key's bits in the block that starts at {@code words[at]}. */
public interface Kernel {
  /** Sets the hash's bits, and returns whether any of them was clear. */
  boolean set(long[] words, int at, int hash);

  /** Returns whether all of the hash's bits are set. */
  boolean test(long[] words, int at, int hash);

  /**
   * Changes the hash's 4-bit counters, whose four bit planes start at {@code planes[at]}, and marks
   * those that are not zero in the block at {@code present[to]}. Full counters stay as they are.
   *
   * @param down 0 to add one, or -1 to take one away if no counter is zero
   * @return whether no counter was zero before
   */
  boolean count(long[] planes, int at, long[] present, int to, int hash, long down);

  /** Sets the bits of the low half of each hash, in the block at its offset. */
  default void setAll(long[] words, int[] offsets, long[] hashes, int count) {
    for (int i = 0; i < count; i++) {
      set(words, offsets[i], (int) hashes[i]);
    }
  }

  /** Tests the bits of the low half of each hash, in the block at its offset. */
  default void testAll(long[] words, int[] offsets, long[] hashes, boolean[] found, int count) {
    for (int i = 0; i < count; i++) {
      found[i] = test(words, offsets[i], (int) hashes[i]);
    }
  }
}
