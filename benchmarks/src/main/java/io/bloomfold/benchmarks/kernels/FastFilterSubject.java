package io.bloomfold.benchmarks.kernels;

import java.lang.reflect.Constructor;
import org.fastfilter.bloom.BlockedBloom;

/** fastfilter's {@code BlockedBloom}. */
final class FastFilterSubject extends Subject {
  /** The fewest whole bits per key at which it reaches 1%. */
  private static final int BITS_PER_KEY = 11;

  private final BlockedBloom filter;

  FastFilterSubject(int keys) {
    try {
      // Its only public factory fills the filter too.
      Constructor<BlockedBloom> empty =
          BlockedBloom.class.getDeclaredConstructor(int.class, int.class);
      empty.setAccessible(true);
      filter = empty.newInstance(keys, BITS_PER_KEY);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("BlockedBloom's constructor has changed", e);
    }
  }

  @Override
  long sizeInBits() {
    return filter.getBitCount();
  }

  @Override
  void add(long key) {
    filter.add(key);
  }

  @Override
  boolean test(long key) {
    return filter.mayContain(key);
  }
}
