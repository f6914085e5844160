package io.bloomfold.benchmarks.kernels;

import io.bloomfold.Shape;

/**
 * No filter, but the least that one must do: read independent random cache lines of an array of its
 * size. That is a line a round for an add, and one line for an absent key.
 */
final class ReadFloor extends Subject {
  private static final int LINE_WORDS = 8;

  private final long[] words;
  private final long lines;
  private final int rounds;

  /** Keeps the JIT from dropping the reads. */
  long sum;

  ReadFloor(int keys, double fpp) {
    Shape shape = Shape.of(keys, fpp);
    words = new long[(int) (shape.sizeInBytes() / Long.BYTES)];
    lines = words.length / LINE_WORDS;
    rounds = shape.rounds();
  }

  @Override
  long sizeInBits() {
    return (long) words.length * Long.SIZE;
  }

  @Override
  void add(long key) {
    sum += read(key);
  }

  @Override
  boolean test(long key) {
    return read(key) != 0;
  }

  @Override
  void addAll(Keys keys) {
    for (int round = 0; round < rounds; round++) {
      sum += readAll(keys.longs, round * 11);
    }
  }

  @Override
  int testAll(Keys keys) {
    return (int) readAll(keys.longs, 0);
  }

  private long readAll(long[] keys, int shift) {
    long total = 0;
    for (long key : keys) {
      total += read(key >>> shift);
    }
    return total;
  }

  /** The keys are random already, so they need no hash. */
  private long read(long key) {
    return words[(int) ((Integer.toUnsignedLong((int) key) * lines) >>> Integer.SIZE) * LINE_WORDS];
  }
}
