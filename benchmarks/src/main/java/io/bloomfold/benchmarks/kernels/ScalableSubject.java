package io.bloomfold.benchmarks.kernels;

import io.bloomfold.ScalableBloomFilter;

/** A scalable filter that starts at a thousandth of its keys. */
final class ScalableSubject extends Subject {
  private final ScalableBloomFilter filter;

  ScalableSubject(int keys, double fpp) {
    filter = ScalableBloomFilter.create(keys / 1000, fpp);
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
