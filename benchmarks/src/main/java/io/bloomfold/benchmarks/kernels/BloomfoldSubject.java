package io.bloomfold.benchmarks.kernels;

import io.bloomfold.BloomFilter;

/** A plain filter, one key per call. */
class BloomfoldSubject extends Subject {
  final BloomFilter filter;

  BloomfoldSubject(int keys, double fpp) {
    filter = BloomFilter.create(keys, fpp);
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
  void add(String key) {
    filter.add(key);
  }

  @Override
  void add(byte[] key) {
    filter.add(key);
  }

  @Override
  boolean test(long key) {
    return filter.mightContain(key);
  }

  @Override
  boolean test(String key) {
    return filter.mightContain(key);
  }

  @Override
  boolean test(byte[] key) {
    return filter.mightContain(key);
  }
}
