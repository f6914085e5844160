package io.bloomfold.benchmarks.kernels;

/** A plain filter, through its batch calls. */
final class BatchSubject extends BloomfoldSubject {
  private final boolean[] found = new boolean[Keys.PER_CALL];

  BatchSubject(int keys, double fpp) {
    super(keys, fpp);
  }

  @Override
  void addAll(Keys keys) {
    filter.addAll(keys.longs);
    filter.addAll(keys.strings);
    filter.addAll(keys.bytes);
  }

  @Override
  int testAll(Keys keys) {
    filter.mightContain(keys.longs, found);
    filter.mightContain(keys.strings, found);
    filter.mightContain(keys.bytes, found);
    return hits(found);
  }

  static int hits(boolean[] found) {
    int hits = 0;
    for (boolean hit : found) {
      hits += hit ? 1 : 0;
    }
    return hits;
  }
}
