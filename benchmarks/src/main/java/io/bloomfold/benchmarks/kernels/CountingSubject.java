package io.bloomfold.benchmarks.kernels;

import io.bloomfold.CountingBloomFilter;

/** A counting filter with 4-bit counters, one key per call. */
final class CountingSubject extends Subject {
  private final CountingBloomFilter filter;

  CountingSubject(int keys, double fpp) {
    filter = CountingBloomFilter.create(keys, fpp);
  }

  @Override
  long sizeInBits() {
    return filter.sizeInBytes() * Byte.SIZE;
  }

  @Override
  void add(long key) {
    filter.add(key);
  }

  @Override
  boolean test(long key) {
    return filter.mightContain(key);
  }

  @Override
  void remove(long key) {
    filter.remove(key);
  }
}
