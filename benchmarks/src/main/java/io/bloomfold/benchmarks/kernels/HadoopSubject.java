package io.bloomfold.benchmarks.kernels;

import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.util.bloom.CountingBloomFilter;
import org.apache.hadoop.util.bloom.DynamicBloomFilter;
import org.apache.hadoop.util.bloom.Filter;
import org.apache.hadoop.util.bloom.Key;
import org.apache.hadoop.util.hash.Hash;

/** Hadoop's counting or dynamic filter, with textbook sizes, its faster hash and one reused key. */
final class HadoopSubject extends Subject {
  private final Filter filter;
  private final ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES);
  private final Key reused = new Key(bytes.array());

  private HadoopSubject(Filter filter) {
    this.filter = filter;
  }

  static HadoopSubject counting(int keys, double fpp) {
    return new HadoopSubject(
        new CountingBloomFilter(bits(keys, fpp), hashes(fpp), Hash.MURMUR_HASH));
  }

  /** Each row is sized for the rate, at a thousandth of the keys. */
  static HadoopSubject dynamic(int keys, double fpp) {
    int perRow = keys / 1000;
    return new HadoopSubject(
        new DynamicBloomFilter(bits(perRow, fpp), hashes(fpp), Hash.MURMUR_HASH, perRow));
  }

  private static int bits(int keys, double fpp) {
    return (int) (-keys * Math.log(fpp) / Math.pow(Math.log(2), 2));
  }

  private static int hashes(double fpp) {
    return (int) Math.round(-Math.log(fpp) / Math.log(2));
  }

  private Key wrap(long key) {
    bytes.putLong(0, key);
    return reused;
  }

  @Override
  long sizeInBits() {
    DataOutputStream counter = new DataOutputStream(OutputStream.nullOutputStream());
    try {
      filter.write(counter);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return (long) counter.size() * Byte.SIZE;
  }

  @Override
  void add(long key) {
    filter.add(wrap(key));
  }

  @Override
  boolean test(long key) {
    return filter.membershipTest(wrap(key));
  }

  @Override
  void remove(long key) {
    ((CountingBloomFilter) filter).delete(wrap(key));
  }
}
