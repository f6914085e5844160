package io.bloomfold.benchmarks.kernels;

/** No filter, but the least that one must do with a URL: hash it. */
final class HashFloor extends Subject {
  private long sum;

  @Override
  long sizeInBits() {
    return 0;
  }

  @Override
  void add(long hash) {
    sum += hash;
  }

  @Override
  boolean test(long hash) {
    return hash == sum;
  }
}
