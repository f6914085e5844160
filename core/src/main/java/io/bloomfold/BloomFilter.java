package io.bloomfold;

import com.esotericsoftware.kryo.DefaultSerializer;
import io.bloomfold.internal.FilterKryoSerializer;
import io.bloomfold.internal.format.BareBits;
import io.bloomfold.internal.format.FrameReader;
import io.bloomfold.internal.format.FrameWriter;
import io.bloomfold.internal.format.Header;
import io.bloomfold.internal.format.Kind;
import io.bloomfold.internal.sizing.Require;
import io.bloomfold.internal.table.BlockArray;
import io.bloomfold.internal.table.BloomTable;
import io.bloomfold.internal.table.Folding;
import io.bloomfold.internal.table.Sieve;
import io.bloomfold.internal.table.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter of a fixed size. A key that was added is always found. Up to the expected number
 * of keys, an absent key is found at no more than the rate asked for; past that the rate rises, and
 * {@link #expectedFpp()} shows it.
 *
 * <p>The bits depend only on the {@link Shape} and the set of keys, so filters built apart and
 * merged equal one built in one place. A filter can take up to 16 GiB. One of more than 8 MiB
 * starts sparse, and allocates its full size when it holds about one 12,000th of its keys.
 *
 * <p>Adding is not thread-safe.
 */
@DefaultSerializer(FilterKryoSerializer.class)
public final class BloomFilter extends FixedFilter {
  private static final long serialVersionUID = 1;

  BloomFilter(Shape shape, KeyType keyType, BlockArray bits) {
    super(shape, keyType, new BloomTable(shape.placement(), bits));
  }

  /**
   * Makes an empty filter that keeps the rate {@code fpp} up to {@code expectedKeys} distinct keys.
   *
   * @throws IllegalArgumentException if {@link Shape#of} refuses the arguments, or the filter would
   *     be larger than the heap or than 16 GiB
   */
  public static BloomFilter create(long expectedKeys, double fpp) {
    return create(Shape.of(expectedKeys, fpp));
  }

  /**
   * Makes an empty filter of a shape.
   *
   * @throws IllegalArgumentException if it would be larger than the heap or than 16 GiB
   */
  public static BloomFilter create(Shape shape) {
    BlockArray.requireRoom(shape.blocks());
    return new BloomFilter(shape, KeyType.NONE, new BlockArray(shape.blocks()));
  }

  /** Reads a plain filter, as {@link Filter#readFrom} does. */
  public static BloomFilter readFrom(InputStream in) throws IOException {
    return FilterReader.read(in, BloomFilter.class);
  }

  /** Reads a file that holds a plain filter, as {@link Filter#load} does. */
  public static BloomFilter load(Path file) throws IOException {
    return FilterReader.load(file, BloomFilter.class);
  }

  /**
   * Reads what {@link #writeBits} wrote. Nothing shows whether the bytes are undamaged, or belong
   * to this shape; if they do not, the filter misses keys.
   *
   * @throws FilterFormatException if the stream ends before {@code shape.sizeInBytes()} bytes
   */
  public static BloomFilter readBits(InputStream in, Shape shape, KeyType keyType)
      throws IOException {
    BlockArray.requireRoom(shape.blocks());
    return new BloomFilter(shape, keyType, BareBits.read(shape.blocks(), in));
  }

  static BloomFilter read(FrameReader reader, Header header, KeyType keyType) throws IOException {
    Shape shape = Shape.from(header);
    Header.requireKnown("parameter", header.parameter(), 0);
    Header.requireKnown("options", header.options(), 0);
    return new BloomFilter(shape, keyType, reader.readBlocks(shape.blocks()));
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    FrameWriter.write(out, shape.header(Kind.PLAIN.code, keyType(), 0, 0), table.array());
  }

  /**
   * Writes the bare bits, for a store that sets and tests them itself by {@link
   * #bitPositions(long)}. Unlike {@link #writeTo}, this records no shape and no checksum.
   */
  public void writeBits(OutputStream out) throws IOException {
    BareBits.write(table.array(), out);
  }

  @Override
  public boolean mightContain(long key) {
    return table.contains(key);
  }

  @Override
  public boolean mightContainHash(long hash) {
    return table.contains(hash);
  }

  @Override
  public boolean add(long key) {
    boolean fresh = table.add(key);
    recordInteger();
    return fresh;
  }

  @Override
  public boolean addHash(long hash) {
    boolean fresh = table.add(hash);
    recordBytes();
    return fresh;
  }

  @Override
  public void addAll(long[] keys) {
    if (!table.isCached()) {
      super.addAll(keys);
      return;
    }
    for (long key : keys) {
      add(key);
    }
  }

  @Override
  public void mightContain(long[] keys, boolean[] out) {
    if (!table.isCached()) {
      super.mightContain(keys, out);
      return;
    }
    KeyBatches.requireRoom(keys.length, out);
    for (int i = Sieve.answerSome(table, keys, out); i < keys.length; i++) {
      out[i] = table.contains(keys[i]);
    }
  }

  @Override
  void insertAll(KeyBatches keys, KeyType type) {
    table.expectKeys(keys.size());
    keys.forEach(
        (batch, done) -> {
          table.add(batch);
          record(type);
        });
  }

  /**
   * Adds every key of another filter, by OR.
   *
   * @throws IllegalArgumentException if the sizes, rounds, seeds or key types differ; then nothing
   *     has changed
   */
  public void merge(BloomFilter other) {
    new Compatibility("merge").shapes(shape, other.shape).keyTypes(keyType(), other.keyType());
    table.array().merge(other.table.array(), Slice::or);
    record(other.keyType());
  }

  /**
   * Keeps only the bits that another filter has too. Every key of both is still found. The result
   * has more bits set than a filter of just those keys, so its estimated count is too high.
   *
   * @throws IllegalArgumentException if the filters could not be merged; then nothing has changed
   */
  public void intersect(BloomFilter other) {
    new Compatibility("intersect").shapes(shape, other.shape).keyTypes(keyType(), other.keyType());
    table.array().and(other.table.array());
  }

  /**
   * Returns a smaller filter of the same keys whose rate, judged from its real bits, is at most
   * {@code fpp}. It is the very filter that its shape would have built. The size shrinks by a whole
   * factor; where none keeps the rate, the result is a copy.
   *
   * @throws IllegalArgumentException if the rate is not between 0 and 1
   */
  public BloomFilter fold(double fpp) {
    Require.probability(fpp);
    BlockArray bits = Folding.smallestWithin(table, fpp);
    if (bits.blocks() == shape.blocks()) {
      return copy();
    }
    return new BloomFilter(shape.folded(approximateCount(), fpp, bits.blocks()), keyType(), bits);
  }

  /** Removes every key, and forgets their type. */
  public void clear() {
    table.array().clear();
    forgetKeyType();
  }

  @Override
  public BloomFilter copy() {
    return new BloomFilter(shape, keyType(), table.array().copy());
  }

  /**
   * Returns the bits that a key sets, eight per round. Bit {@code p} is bit {@code p % 8} of byte
   * {@code p / 8} of {@link #writeBits}, counted from the least significant.
   */
  public long[] bitPositions(long key) {
    return table.placement().positions(key);
  }

  /** Returns the bits that a key sets, as {@link #bitPositions(long)} does. */
  public long[] bitPositions(CharSequence key) {
    return bitPositions(KeyHash.of(key));
  }

  /** Returns the bits that a key sets, as {@link #bitPositions(long)} does. */
  public long[] bitPositions(byte[] key) {
    return bitPositions(KeyHash.of(key));
  }

  /** Returns whether another filter has the same shape, key type and bits. */
  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof BloomFilter other
        && shape.equals(other.shape)
        && keyType() == other.keyType()
        && table.array().hasSameBits(other.table.array());
  }

  @Override
  public int hashCode() {
    return Objects.hash(shape, table.array().bitCount());
  }

  @Override
  public String toString() {
    return "BloomFilter[" + keyType() + " keys, " + shape + "]";
  }
}
