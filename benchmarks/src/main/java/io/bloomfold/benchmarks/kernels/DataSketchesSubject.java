package io.bloomfold.benchmarks.kernels;

import org.apache.datasketches.filters.bloomfilter.BloomFilter;
import org.apache.datasketches.filters.bloomfilter.BloomFilterBuilder;

/** DataSketches' filter, on the heap. */
final class DataSketchesSubject extends Subject {
  private final BloomFilter filter;

  DataSketchesSubject(int keys, double fpp) {
    filter = BloomFilterBuilder.createByAccuracy(keys, fpp, 0);
  }

  @Override
  long sizeInBits() {
    return filter.getCapacity();
  }

  @Override
  void add(long key) {
    filter.update(key);
  }

  @Override
  void add(String key) {
    filter.update(key);
  }

  @Override
  void add(byte[] key) {
    filter.update(key);
  }

  @Override
  boolean test(long key) {
    return filter.query(key);
  }

  @Override
  boolean test(String key) {
    return filter.query(key);
  }

  @Override
  boolean test(byte[] key) {
    return filter.query(key);
  }
}
