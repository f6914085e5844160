package io.bloomfold;

import io.bloomfold.internal.table.Batch;
import io.bloomfold.internal.table.BloomTable;
import io.bloomfold.internal.table.Estimates;

/**
 * A filter of a fixed size, which one table of bits answers for. Each kind adds keys in its own
 * way. It also declares its own single-key look-ups, because an inherited one is reached through a
 * bridge method, which would lengthen the chain of calls to the kernel.
 */
abstract sealed class FixedFilter extends HashedFilter
    permits BloomFilter, ConcurrentBloomFilter, CountingBloomFilter {
  private static final long serialVersionUID = 1;

  final Shape shape;
  final transient BloomTable table;

  FixedFilter(Shape shape, KeyType keyType, BloomTable table) {
    super(keyType);
    this.shape = shape;
    this.table = table;
  }

  /**
   * Returns the filter's size and its promise. For a counting filter, that is the shape of the
   * plain filter that it counts for.
   */
  public Shape shape() {
    return shape;
  }

  /** Returns the share of bits that are set, or of counters that are not zero, from 0 to 1. */
  public double fill() {
    return Estimates.fill(table.array());
  }

  @Override
  public double expectedFpp() {
    return Estimates.rate(table);
  }

  @Override
  public long approximateCount() {
    return Estimates.count(table);
  }

  @Override
  public long sizeInBytes() {
    return shape.sizeInBytes();
  }

  @Override
  public long heapBytes() {
    return table.array().heapBytes();
  }

  @Override
  void lookUp(Batch batch) {
    table.contains(batch);
  }
}
