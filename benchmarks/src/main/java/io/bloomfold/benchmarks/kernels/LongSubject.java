package io.bloomfold.benchmarks.kernels;

import io.bloomfold.KeyHash;

/** A subject that is raced on longs. Other keys would reach it as their hash. */
abstract class LongSubject extends Subject {
  @Override
  void add(String key) {
    add(KeyHash.of(key));
  }

  @Override
  void add(byte[] key) {
    add(KeyHash.of(key));
  }

  @Override
  boolean test(String key) {
    return test(KeyHash.of(key));
  }

  @Override
  boolean test(byte[] key) {
    return test(KeyHash.of(key));
  }
}
