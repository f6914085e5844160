package io.bloomfold.benchmarks.kernels;

import io.bloomfold.Filter;
import java.util.function.Consumer;

/** Any filter, through its calls for batches of longs. */
final class LongBatchSubject extends Subject {
  private final boolean[] found = new boolean[Keys.PER_CALL];
  private final Filter filter;
  private final Consumer<long[]> add;
  private final Consumer<long[]> remove;

  LongBatchSubject(Filter filter, Consumer<long[]> add, Consumer<long[]> remove) {
    this.filter = filter;
    this.add = add;
    this.remove = remove;
  }

  @Override
  long sizeInBits() {
    return filter.sizeInBytes() * Byte.SIZE;
  }

  @Override
  void add(long key) {
    add.accept(new long[] {key});
  }

  @Override
  boolean test(long key) {
    return filter.mightContain(key);
  }

  @Override
  void addAll(Keys keys) {
    add.accept(keys.longs);
  }

  @Override
  void removeAll(Keys keys) {
    remove.accept(keys.longs);
  }

  @Override
  int testAll(Keys keys) {
    filter.mightContain(keys.longs, found);
    return BatchSubject.hits(found);
  }
}
