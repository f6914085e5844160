package io.bloomfold.benchmarks.kernels;

import io.bloomfold.Shape;
import java.nio.charset.StandardCharsets;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.io.api.Binary;

/**
 * Parquet's split-block filter. It gets Bloomfold's size, since its own sizing misses the rate or
 * rounds up to a power of two.
 */
final class ParquetSubject extends Subject {
  private final BlockSplitBloomFilter filter;

  ParquetSubject(int keys, double fpp) {
    filter = new BlockSplitBloomFilter(new byte[(int) Shape.of(keys, fpp).sizeInBytes()]);
  }

  @Override
  long sizeInBits() {
    return (long) filter.getBitsetSize() * Byte.SIZE;
  }

  @Override
  void add(long key) {
    filter.insertHash(filter.hash(key));
  }

  @Override
  void add(String key) {
    add(key.getBytes(StandardCharsets.UTF_8));
  }

  @Override
  void add(byte[] key) {
    filter.insertHash(filter.hash(Binary.fromConstantByteArray(key)));
  }

  @Override
  boolean test(long key) {
    return filter.findHash(filter.hash(key));
  }

  @Override
  boolean test(String key) {
    return test(key.getBytes(StandardCharsets.UTF_8));
  }

  @Override
  boolean test(byte[] key) {
    return filter.findHash(filter.hash(Binary.fromConstantByteArray(key)));
  }
}
