package io.bloomfold;

import com.esotericsoftware.kryo.DefaultSerializer;
import io.bloomfold.internal.FilterKryoSerializer;
import io.bloomfold.internal.format.FrameReader;
import io.bloomfold.internal.format.FrameWriter;
import io.bloomfold.internal.format.Header;
import io.bloomfold.internal.format.Kind;
import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.sizing.Require;
import io.bloomfold.internal.table.BlockArray;
import io.bloomfold.internal.table.CounterTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter whose keys can be removed. It has a small counter for each bit of a plain filter,
 * and looks keys up as fast as one, in five times the memory with the default 4-bit counters.
 *
 * <p>Every add counts, so a key added twice must be removed twice. <b>Remove only keys that were
 * added.</b> A false positive cannot be told from a real key, and removing one can erase others.
 *
 * <p>Adding and removing are not thread-safe.
 */
@DefaultSerializer(FilterKryoSerializer.class)
public final class CountingBloomFilter extends FixedFilter {
  private static final long serialVersionUID = 1;

  private final int counterBits;
  private final OverflowPolicy policy;
  private final transient CounterTable counters;

  CountingBloomFilter(
      Shape shape, int counterBits, OverflowPolicy policy, KeyType keyType, BlockArray planes) {
    this(
        shape,
        counterBits,
        policy,
        keyType,
        new CounterTable(shape.placement(), counterBits, policy == OverflowPolicy.STICK, planes));
  }

  private CountingBloomFilter(
      Shape shape, int counterBits, OverflowPolicy policy, KeyType keyType, CounterTable counters) {
    super(shape, keyType, counters.plain());
    this.counterBits = counterBits;
    this.policy = policy;
    this.counters = counters;
  }

  /**
   * Makes an empty filter with 4-bit counters that stick when full.
   *
   * @throws IllegalArgumentException as {@link BloomFilter#create(long, double)} does
   */
  public static CountingBloomFilter create(long expectedKeys, double fpp) {
    return create(Shape.of(expectedKeys, fpp), 4, OverflowPolicy.STICK);
  }

  /**
   * Makes an empty filter with counters of 4, 8 or 16 bits.
   *
   * @throws IllegalArgumentException for another width, or if the filter would be larger than the
   *     heap or than 16 GiB
   */
  public static CountingBloomFilter create(Shape shape, int counterBits, OverflowPolicy policy) {
    Require.counterBits(counterBits);
    BlockArray.requireRoom(shape.blocks() * (counterBits + 1));
    BlockArray planes = new BlockArray(shape.blocks() * counterBits);
    return new CountingBloomFilter(
        shape, counterBits, Objects.requireNonNull(policy), KeyType.NONE, planes);
  }

  /** Reads a counting filter, as {@link Filter#readFrom} does. */
  public static CountingBloomFilter readFrom(InputStream in) throws IOException {
    return FilterReader.read(in, CountingBloomFilter.class);
  }

  /** Reads a file that holds a counting filter, as {@link Filter#load} does. */
  public static CountingBloomFilter load(Path file) throws IOException {
    return FilterReader.load(file, CountingBloomFilter.class);
  }

  static CountingBloomFilter read(FrameReader reader, Header header, KeyType keyType)
      throws IOException {
    Shape shape = Shape.from(header);
    if (!Require.COUNTER_BITS.contains(header.options())) {
      throw Header.unknown("counter width", header.options());
    }
    if (header.parameter() != 1) {
      Header.requireKnown("overflow policy", header.parameter(), 0);
    }
    OverflowPolicy policy = header.parameter() == 1 ? OverflowPolicy.THROW : OverflowPolicy.STICK;
    BlockArray planes = reader.readBlocks(shape.blocks() * header.options());
    return new CountingBloomFilter(shape, header.options(), policy, keyType, planes);
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    Header header =
        shape.header(
            Kind.COUNTING.code, keyType(), policy == OverflowPolicy.THROW ? 1 : 0, counterBits);
    FrameWriter.write(out, header, counters.planes());
  }

  /** Returns the width of a counter. */
  public int counterBits() {
    return counterBits;
  }

  /** Returns what happens when a counter is full. */
  public OverflowPolicy overflowPolicy() {
    return policy;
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
    boolean fresh = isNew(counters.add(key));
    recordInteger();
    return fresh;
  }

  @Override
  public boolean addHash(long hash) {
    boolean fresh = isNew(counters.add(hash));
    recordBytes();
    return fresh;
  }

  /** Removes one count of a key. Returns false, and changes nothing, if it is certainly absent. */
  public boolean remove(long key) {
    return counters.remove(key);
  }

  /** Removes one count of a key, as {@link #remove(long)} does. */
  public boolean remove(CharSequence key) {
    return removeHash(KeyHash.of(key));
  }

  /** Removes one count of a key, as {@link #remove(long)} does. */
  public boolean remove(byte[] key) {
    return removeHash(KeyHash.of(key));
  }

  /** Removes one count of the key in a range of bytes, as {@link #remove(long)} does. */
  public boolean remove(byte[] bytes, int offset, int length) {
    return removeHash(KeyHash.of(bytes, offset, length));
  }

  /** Removes one count of a buffer's remaining bytes, as {@link #remove(long)} does. */
  public boolean remove(ByteBuffer key) {
    return removeHash(KeyHash.of(key));
  }

  /** Removes one count of the key with this {@link KeyHash}, as {@link #remove(long)} does. */
  public boolean removeHash(long hash) {
    return counters.remove(hash);
  }

  /** Removes a batch of keys, and returns how many were not certainly absent. */
  public int removeAll(long[] keys) {
    return removeAll(KeyBatches.of(keys));
  }

  /** Removes a batch of keys, as {@link #removeAll(long[])} does. */
  public int removeAll(CharSequence[] keys) {
    return removeAll(KeyBatches.of(keys));
  }

  /** Removes a batch of keys, as {@link #removeAll(long[])} does. */
  public int removeAll(byte[][] keys) {
    return removeAll(KeyBatches.of(keys));
  }

  /** Removes a batch of keys by their {@link KeyHash}, as {@link #removeAll(long[])} does. */
  public int removeAllHashes(long[] hashes) {
    return removeAll(KeyBatches.of(hashes));
  }

  /**
   * Returns an upper bound on a key's adds minus its removals. Where all of its counters are stuck
   * there is no bound, and the result is {@code Integer.MAX_VALUE}.
   */
  public int count(long key) {
    int least = counters.count(key);
    return policy == OverflowPolicy.STICK && least == counters.maximum()
        ? Integer.MAX_VALUE
        : least;
  }

  /** Returns an upper bound on a key's count, as {@link #count(long)} does. */
  public int count(CharSequence key) {
    return count(KeyHash.of(key));
  }

  /** Returns an upper bound on a key's count, as {@link #count(long)} does. */
  public int count(byte[] key) {
    return count(KeyHash.of(key));
  }

  /**
   * Returns how many counters have overflowed: they reached their maximum and can no longer count.
   * It is always 0 under {@link OverflowPolicy#THROW}. It reads the whole filter.
   */
  public long stuckCounters() {
    return policy == OverflowPolicy.STICK ? counters.fullCounters() : 0;
  }

  /**
   * Adds every count of another filter. Merges give the same result in any order.
   *
   * @throws IllegalArgumentException if the shapes, counter widths, policies or key types differ
   * @throws CounterOverflowException if a sum is too large under {@link OverflowPolicy#THROW}; in
   *     either case nothing has changed
   */
  public void merge(CountingBloomFilter other) {
    new Compatibility("merge")
        .shapes(shape, other.shape)
        .same("counter widths", counterBits, other.counterBits, "one width")
        .same("overflow policies", policy, other.policy, "one policy")
        .keyTypes(keyType(), other.keyType());
    if (!counters.merge(other.counters)) {
      throw overflow();
    }
    record(other.keyType());
  }

  /**
   * Returns the small plain filter to broadcast. With no stuck counters, it has the bits of a plain
   * filter of the keys that remain.
   */
  public BloomFilter toBloomFilter() {
    return new BloomFilter(shape, keyType(), table.array().copy());
  }

  @Override
  public CountingBloomFilter copy() {
    return new CountingBloomFilter(shape, counterBits, policy, keyType(), counters.planes().copy());
  }

  @Override
  public long sizeInBytes() {
    return shape.sizeInBytes() * (counterBits + 1);
  }

  @Override
  public long heapBytes() {
    return table.array().heapBytes() + counters.planes().heapBytes();
  }

  boolean subtract(CountingBloomFilter other) {
    return counters.subtract(other.counters);
  }

  /** Adds all of the keys, or, if a counter refuses one, none. */
  @Override
  void insertAll(KeyBatches keys, KeyType type) {
    table.expectKeys(keys.size());
    counters.planes().expectBits((long) keys.size() * shape.rounds() * Block.LANES);
    keys.forEach(
        (batch, done) -> {
          counters.touch(batch);
          for (int i = 0; i < batch.size; i++) {
            if (counters.add(batch.values[i]) == CounterTable.Added.REFUSED) {
              removeAll(keys.first(done + i));
              throw overflow();
            }
          }
        });
    record(keys.size() == 0 ? KeyType.NONE : type);
  }

  private boolean isNew(CounterTable.Added added) {
    if (added == CounterTable.Added.REFUSED) {
      throw overflow();
    }
    return added == CounterTable.Added.NEW;
  }

  private int removeAll(KeyBatches keys) {
    int[] removed = {0};
    keys.forEach(
        (batch, done) -> {
          counters.touch(batch);
          for (int i = 0; i < batch.size; i++) {
            removed[0] += counters.remove(batch.values[i]) ? 1 : 0;
          }
        });
    return removed[0];
  }

  private CounterOverflowException overflow() {
    return new CounterOverflowException(counterBits);
  }

  /** Returns whether another filter has the same shape, settings, key type and counters. */
  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof CountingBloomFilter other
        && shape.equals(other.shape)
        && counterBits == other.counterBits
        && policy == other.policy
        && keyType() == other.keyType()
        && counters.planes().hasSameBits(other.counters.planes());
  }

  @Override
  public int hashCode() {
    return Objects.hash(shape, table.array().bitCount());
  }

  @Override
  public String toString() {
    return "CountingBloomFilter[" + keyType() + " keys, " + counterBits + " bits, " + shape + "]";
  }
}
