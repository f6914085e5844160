package io.bloomfold.benchmarks.kernels;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import io.bloomfold.Shape;
import io.bloomfold.internal.kernel.Placement;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.apache.commons.collections4.bloomfilter.ArrayCountingBloomFilter;
import org.apache.commons.collections4.bloomfilter.CellExtractor;
import org.apache.commons.collections4.bloomfilter.EnhancedDoubleHasher;
import org.apache.commons.collections4.bloomfilter.Hasher;
import org.apache.datasketches.filters.bloomfilter.BloomFilterBuilder;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.util.bloom.CountingBloomFilter;
import org.apache.hadoop.util.bloom.DynamicBloomFilter;
import org.apache.hadoop.util.bloom.Filter;
import org.apache.hadoop.util.bloom.Key;
import org.apache.hadoop.util.hash.Hash;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.io.api.Binary;

/** Other libraries' filters. */
final class Peers {
  private Peers() {}

  /** DataSketches' filter, on the heap. */
  static Subject dataSketches(int keys, double fpp) {
    var filter = BloomFilterBuilder.createByAccuracy(keys, fpp, 0);
    return new CalledSubject(filter::getCapacity, filter::update, filter::query)
        .strings(filter::update, filter::query)
        .bytes(filter::update, filter::query);
  }

  /** The sketch behind Spark's {@code stat.bloomFilter}. */
  static Subject spark(int keys, double fpp) {
    var filter = org.apache.spark.util.sketch.BloomFilter.create(keys, fpp);
    return new CalledSubject(filter::bitSize, filter::putLong, filter::mightContainLong)
        .strings(filter::putString, filter::mightContainString)
        .bytes(filter::putBinary, filter::mightContainBinary);
  }

  /** Guava's filter, which is typed: only the one for the keys' form gets its full size. */
  static Subject guava(Keys.Form form, int keys, double fpp) {
    ToIntFunction<Keys.Form> size = own -> own == form ? keys : 0;
    var longs = BloomFilter.create(Funnels.longFunnel(), size.applyAsInt(Keys.Form.LONGS), fpp);
    var strings =
        BloomFilter.create(Funnels.stringFunnel(UTF_8), size.applyAsInt(Keys.Form.STRINGS), fpp);
    var bytes =
        BloomFilter.create(Funnels.byteArrayFunnel(), size.applyAsInt(Keys.Form.BYTES), fpp);
    long stored = longs.serializedSize() + strings.serializedSize() + bytes.serializedSize();
    return new CalledSubject(() -> stored * Byte.SIZE, longs::put, longs::mightContain)
        .strings(strings::put, strings::mightContain)
        .bytes(bytes::put, bytes::mightContain);
  }

  /**
   * Parquet's split-block filter. It gets Bloomfold's size, since its own sizing misses the rate or
   * rounds up to a power of two.
   */
  static Subject parquet(int keys, double fpp) {
    var filter = new BlockSplitBloomFilter(new byte[(int) Shape.of(keys, fpp).sizeInBytes()]);
    Consumer<byte[]> add = key -> filter.insertHash(filter.hash(Binary.fromConstantByteArray(key)));
    Predicate<byte[]> test = key -> filter.findHash(filter.hash(Binary.fromConstantByteArray(key)));
    return new CalledSubject(
            () -> (long) filter.getBitsetSize() * Byte.SIZE,
            key -> filter.insertHash(filter.hash(key)),
            key -> filter.findHash(filter.hash(key)))
        .strings(key -> add.accept(key.getBytes(UTF_8)), key -> test.test(key.getBytes(UTF_8)))
        .bytes(add, test);
  }

  /**
   * commons-collections' counting filter. It leaves hashing to its caller, and gets Bloomfold's
   * cheap mixer.
   */
  static Subject commons(int keys, double fpp) {
    var shape = org.apache.commons.collections4.bloomfilter.Shape.fromNP(keys, fpp);
    var filter = new ArrayCountingBloomFilter(shape);
    // The usual merge(Hasher) allocates a bit set as large as the filter for every key.
    LongFunction<CellExtractor> cells =
        key -> cell -> hasher(key).indices(shape).processIndices(index -> cell.test(index, 1));
    return new CalledSubject(
            () -> (long) shape.getNumberOfBits() * Integer.SIZE,
            key -> filter.add(cells.apply(key)),
            key -> filter.contains(hasher(key)))
        .removing(key -> filter.subtract(cells.apply(key)));
  }

  /** Hadoop's counting filter, with textbook sizes and its faster hash. */
  static Subject hadoopCounting(int keys, double fpp) {
    var filter = new CountingBloomFilter(bits(keys, fpp), hashes(fpp), Hash.MURMUR_HASH);
    LongFunction<Key> wrap = reusedKey();
    return hadoop(filter, wrap).removing(key -> filter.delete(wrap.apply(key)));
  }

  /** Hadoop's dynamic filter. Each row is sized for the rate, at a thousandth of the keys. */
  static Subject hadoopDynamic(int keys, double fpp) {
    int perRow = keys / 1000;
    var filter = new DynamicBloomFilter(bits(perRow, fpp), hashes(fpp), Hash.MURMUR_HASH, perRow);
    return hadoop(filter, reusedKey());
  }

  private static CalledSubject hadoop(Filter filter, LongFunction<Key> wrap) {
    return new CalledSubject(
        () -> storedBits(filter),
        key -> filter.add(wrap.apply(key)),
        key -> filter.membershipTest(wrap.apply(key)));
  }

  private static long storedBits(Filter filter) {
    DataOutputBuffer stored = new DataOutputBuffer();
    try {
      filter.write(stored);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return (long) stored.getLength() * Byte.SIZE;
  }

  private static LongFunction<Key> reusedKey() {
    ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES);
    Key reused = new Key(bytes.array());
    return key -> {
      bytes.putLong(0, key);
      return reused;
    };
  }

  private static int bits(int keys, double fpp) {
    return (int) (-keys * Math.log(fpp) / Math.pow(Math.log(2), 2));
  }

  private static int hashes(double fpp) {
    return (int) Math.round(-Math.log(fpp) / Math.log(2));
  }

  private static Hasher hasher(long key) {
    long hash = Placement.mix(key);
    return new EnhancedDoubleHasher(hash, Placement.mix(hash));
  }
}
