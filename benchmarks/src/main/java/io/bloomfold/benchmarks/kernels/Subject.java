package io.bloomfold.benchmarks.kernels;

import io.bloomfold.KeyHash;
import java.util.concurrent.CompletableFuture;

/**
 * A filter under test. Each runs in a JVM of its own, so these calls are direct and inlined, and a
 * loop here is as fast as one that a user would write.
 */
abstract class Subject {
  abstract long sizeInBits();

  abstract void add(long key);

  /** A subject that is raced only on longs takes other keys as their hash. */
  void add(String key) {
    add(KeyHash.of(key));
  }

  void add(byte[] key) {
    add(KeyHash.of(key));
  }

  abstract boolean test(long key);

  boolean test(String key) {
    return test(KeyHash.of(key));
  }

  boolean test(byte[] key) {
    return test(KeyHash.of(key));
  }

  void remove(long key) {
    throw new UnsupportedOperationException("this filter cannot remove keys");
  }

  void removeAll(Keys keys) {
    for (long key : keys.longs) {
      remove(key);
    }
  }

  /** Adds the longs from two threads, which take half each. */
  final void addInTwoThreads(Keys keys) {
    int half = keys.longs.length / 2;
    CompletableFuture<Void> other = CompletableFuture.runAsync(() -> addRange(keys.longs, 0, half));
    addRange(keys.longs, half, keys.longs.length);
    other.join();
  }

  private void addRange(long[] keys, int from, int to) {
    for (int i = from; i < to; i++) {
      add(keys[i]);
    }
  }

  void addAll(Keys keys) {
    for (long key : keys.longs) {
      add(key);
    }
    for (String key : keys.strings) {
      add(key);
    }
    for (byte[] key : keys.bytes) {
      add(key);
    }
  }

  /** Returns how many of the keys are reported present. */
  int testAll(Keys keys) {
    int hits = 0;
    for (long key : keys.longs) {
      hits += test(key) ? 1 : 0;
    }
    for (String key : keys.strings) {
      hits += test(key) ? 1 : 0;
    }
    for (byte[] key : keys.bytes) {
      hits += test(key) ? 1 : 0;
    }
    return hits;
  }
}
