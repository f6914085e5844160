package io.bloomfold.internal.table;

import io.bloomfold.internal.kernel.Placement;

/**
 * The scratch space of one batched call. It belongs to the call and not to the filter, so that
 * threads can share a filter.
 *
 * <p>A batch is handled in three short loops: hash the keys, touch their blocks, then set or test.
 * The middle loop does little but load, so the CPU keeps many cache misses in flight at once.
 */
public final class Batch {
  /** Enough to hide the latency of memory, and few enough blocks to stay in the first cache. */
  public static final int CAPACITY = 256;

  /** The keys' values, filled by the caller. */
  public final long[] values;

  /** The answers of a look-up. */
  public final boolean[] found;

  public int size;

  final long[] hashes;
  final int[] offsets;
  final boolean[] passed;

  /** Keeps the JIT from dropping loads that only fetch memory. */
  public long touched;

  /** Makes room for a call with this many keys in all. */
  public Batch(int keys) {
    int capacity = Math.min(CAPACITY, keys);
    values = new long[capacity];
    found = new boolean[capacity];
    hashes = new long[capacity];
    offsets = new int[capacity];
    passed = new boolean[capacity];
  }

  /** Fills {@link #hashes} for one round of every key. The JIT can vectorize this loop. */
  void hash(Placement placement, int round) {
    long[] from = values;
    long[] to = hashes;
    int count = size;
    for (int i = 0; i < count; i++) {
      to[i] = placement.first(from[i]);
    }
    for (int i = 0; round > 0 && i < count; i++) {
      to[i] = Placement.round(to[i], round);
    }
  }

  /** Fills {@link #hashes} and {@link #offsets} for one round of every key, and starts loading. */
  void locate(Placement placement, int round, long[] words) {
    if (round > 0) {
      hash(placement, round);
      touch(placement, words, size);
      return;
    }
    long[] from = values;
    long[] to = hashes;
    int[] at = offsets;
    int count = size;
    for (int i = 0; i < count; i++) {
      long hash = placement.first(from[i]);
      to[i] = hash;
      at[i] = BlockArray.offset(placement.block(hash));
    }
    touch(words, count);
  }

  /** Fills {@link #offsets} for the first {@code count} hashes, and starts loading their blocks. */
  void touch(Placement placement, long[] words, int count) {
    for (int i = 0; i < count; i++) {
      offsets[i] = BlockArray.offset(placement.block(hashes[i]));
    }
    touch(words, count);
  }

  /** Starts loading the blocks at the first {@code count} offsets. */
  void touch(long[] words, int count) {
    // Any other work in this loop leaves room for fewer loads in flight.
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += words[offsets[i]];
    }
    touched += sum;
  }

  /** Starts loading the counters of every hash, which take {@code width} blocks in a row. */
  void touchCounters(Placement placement, long[] words, int width) {
    long sum = 0;
    for (int i = 0; i < size; i++) {
      long first = placement.block(hashes[i]) * width;
      for (int block = 0; block < width; block += 2) {
        sum += words[BlockArray.offset(first + block)];
      }
      // An array that is not aligned spreads them over one more line.
      sum += words[BlockArray.offset(first + width) - 1];
    }
    touched += sum;
  }
}
