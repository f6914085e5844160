package io.bloomfold.benchmarks.kernels;

import io.bloomfold.ConcurrentBloomFilter;

/** The thread-safe filter. */
final class ConcurrentSubject extends Subject {
  private final ConcurrentBloomFilter filter;

  ConcurrentSubject(int keys, double fpp) {
    filter = ConcurrentBloomFilter.create(keys, fpp);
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
}
