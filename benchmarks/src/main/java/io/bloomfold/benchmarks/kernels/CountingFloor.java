package io.bloomfold.benchmarks.kernels;

import io.bloomfold.Shape;

/** What a change of 4-bit counters must read: two cache lines of them, and one of the bits. */
final class CountingFloor extends Subject {
  private static final int GROUP_WORDS = 16;

  private final long[] counters;
  private final long[] bits;
  private final long blocks;

  /** Keeps the JIT from dropping the reads. */
  long sum;

  CountingFloor(int keys, double fpp) {
    bits = new long[(int) (Shape.of(keys, fpp).sizeInBytes() / Long.BYTES)];
    counters = new long[4 * bits.length + GROUP_WORDS];
    blocks = bits.length / 4;
  }

  @Override
  long sizeInBits() {
    return (long) (bits.length + counters.length) * Long.SIZE;
  }

  @Override
  void add(long key) {
    int block = block(key);
    sum += bits[4 * block] + counters[GROUP_WORDS * block] + counters[GROUP_WORDS * block + 8];
  }

  @Override
  void remove(long key) {
    add(key);
  }

  @Override
  boolean test(long key) {
    return bits[4 * block(key)] != 0;
  }

  private int block(long key) {
    return (int) ((Integer.toUnsignedLong((int) key) * blocks) >>> Integer.SIZE);
  }
}
