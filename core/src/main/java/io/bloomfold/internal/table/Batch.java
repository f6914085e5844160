package io.bloomfold.internal.table;

import io.bloomfold.internal.kernel.Placement;

/**
 * The scratch space of one batched call. It belongs to the call and not to the filter, so that
 * threads can share a filter.
 *
 * <p>A batch is handled in three short loops: find the blocks, touch them, then set or test. The
 * middle loop does nothing but load, so the CPU keeps many cache misses in flight at once.
 */
public final class Batch {
  /** Enough to hide the latency of memory, and few enough blocks to stay in the first cache. */
  public static final int CAPACITY = 256;

  /** An array under 2 MiB is in cache already, and touching it would only add work. */
  private static final int CACHED_WORDS = 1 << 18;

  /** The keys' values, filled by the caller. */
  public final long[] values;

  /** The answers of a look-up. */
  public final boolean[] found;

  /** Gathers the answers of several tables. */
  public final boolean[] foundBefore;

  public int size;

  final long[] hashes;
  final int[] offsets;
  final boolean[] passed;

  /** Keeps the JIT from dropping the loads of {@link #touch}. */
  long touched;

  /** Makes room for a call with this many keys in all. */
  public Batch(int keys) {
    int capacity = Math.min(CAPACITY, keys);
    values = new long[capacity];
    found = new boolean[capacity];
    foundBefore = new boolean[capacity];
    hashes = new long[capacity];
    offsets = new int[capacity];
    passed = new boolean[capacity];
  }

  /** Fills {@link #hashes} and {@link #offsets} for one round of every key. */
  void locate(Placement placement, int round) {
    int count = size;
    for (int i = 0; i < count; i++) {
      long hash = Placement.round(placement.first(values[i]), round);
      hashes[i] = hash;
      offsets[i] = BlockArray.offset(placement.block(hash));
    }
  }

  /** Starts loading the blocks at the first {@code count} offsets. */
  void touch(long[] words, int count) {
    if (words.length > CACHED_WORDS) {
      long sum = 0;
      for (int i = 0; i < count; i++) {
        sum += words[offsets[i]];
      }
      touched += sum;
    }
  }
}
