package io.bloomfold.benchmarks.kernels;

import io.bloomfold.internal.kernel.Placement;
import org.apache.commons.collections4.bloomfilter.ArrayCountingBloomFilter;
import org.apache.commons.collections4.bloomfilter.CellExtractor;
import org.apache.commons.collections4.bloomfilter.EnhancedDoubleHasher;
import org.apache.commons.collections4.bloomfilter.Hasher;
import org.apache.commons.collections4.bloomfilter.Shape;

/**
 * commons-collections' counting filter. It leaves hashing to its caller, and gets Bloomfold's cheap
 * mixer.
 */
final class CommonsSubject extends Subject {
  private final ArrayCountingBloomFilter filter;

  CommonsSubject(int keys, double fpp) {
    filter = new ArrayCountingBloomFilter(Shape.fromNP(keys, fpp));
  }

  /** The usual {@code merge(Hasher)} allocates a bit set as large as the filter for every key. */
  private CellExtractor cells(long key) {
    return cell ->
        hasher(key).indices(filter.getShape()).processIndices(index -> cell.test(index, 1));
  }

  private static Hasher hasher(long key) {
    long hash = Placement.mix(key);
    return new EnhancedDoubleHasher(hash, Placement.mix(hash));
  }

  @Override
  long sizeInBits() {
    return (long) filter.getShape().getNumberOfBits() * Integer.SIZE;
  }

  @Override
  void add(long key) {
    filter.add(cells(key));
  }

  @Override
  boolean test(long key) {
    return filter.contains(hasher(key));
  }

  @Override
  void remove(long key) {
    filter.subtract(cells(key));
  }
}
