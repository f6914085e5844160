package io.bloomfold.benchmarks.kernels;

import org.apache.spark.util.sketch.BloomFilter;

/** The sketch behind Spark's {@code stat.bloomFilter}. */
final class SparkSubject extends Subject {
  private final BloomFilter filter;

  SparkSubject(int keys, double fpp) {
    filter = BloomFilter.create(keys, fpp);
  }

  @Override
  long sizeInBits() {
    return filter.bitSize();
  }

  @Override
  void add(long key) {
    filter.putLong(key);
  }

  @Override
  void add(String key) {
    filter.putString(key);
  }

  @Override
  void add(byte[] key) {
    filter.putBinary(key);
  }

  @Override
  boolean test(long key) {
    return filter.mightContainLong(key);
  }

  @Override
  boolean test(String key) {
    return filter.mightContainString(key);
  }

  @Override
  boolean test(byte[] key) {
    return filter.mightContainBinary(key);
  }
}
