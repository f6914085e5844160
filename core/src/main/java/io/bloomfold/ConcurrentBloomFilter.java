package io.bloomfold;

import com.esotericsoftware.kryo.DefaultSerializer;
import io.bloomfold.internal.FilterKryoSerializer;
import io.bloomfold.internal.format.FrameWriter;
import io.bloomfold.internal.format.Header;
import io.bloomfold.internal.format.Kind;
import io.bloomfold.internal.table.AtomicProbes;
import io.bloomfold.internal.table.Batch;
import io.bloomfold.internal.table.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.invoke.VarHandle;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A plain Bloom filter that any number of threads may add to and read at once, without locks.
 *
 * <p>{@code add} is an add-if-absent: it returns true for a key at most once, across all threads.
 * Once an add has returned, every thread finds the key. A copy, a merge or a write that runs beside
 * adds includes all those that returned before it began.
 */
@DefaultSerializer(FilterKryoSerializer.class)
public final class ConcurrentBloomFilter extends FixedFilter {
  private static final long serialVersionUID = 1;

  /** Takes over the bits of a plain filter. */
  ConcurrentBloomFilter(BloomFilter plain) {
    super(plain.shape, plain.keyType(), plain.table);
    table.array().makeDense();
  }

  /**
   * Makes an empty filter, and allocates all of it.
   *
   * @throws IllegalArgumentException as {@link BloomFilter#create(long, double)} does
   */
  public static ConcurrentBloomFilter create(long expectedKeys, double fpp) {
    return create(Shape.of(expectedKeys, fpp));
  }

  /**
   * Makes an empty filter of a shape, and allocates all of it.
   *
   * @throws IllegalArgumentException as {@link BloomFilter#create(Shape)} does
   */
  public static ConcurrentBloomFilter create(Shape shape) {
    return new ConcurrentBloomFilter(BloomFilter.create(shape));
  }

  /** Reads a concurrent filter, as {@link Filter#readFrom} does. */
  public static ConcurrentBloomFilter readFrom(InputStream in) throws IOException {
    return FilterReader.read(in, ConcurrentBloomFilter.class);
  }

  /** Reads a file that holds a concurrent filter, as {@link Filter#load} does. */
  public static ConcurrentBloomFilter load(Path file) throws IOException {
    return FilterReader.load(file, ConcurrentBloomFilter.class);
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    // Each slice is copied first, so that it cannot change between its checksum and its write.
    Header header = shape.header(Kind.CONCURRENT.code, keyType(), 0, 0);
    FrameWriter.write(out, header, table.array(), Slice::copy);
  }

  @Override
  public boolean mightContain(long key) {
    // Bits are only ever set, so a block that is read while it changes still has every earlier key.
    // The fence keeps the JIT from reusing an earlier read.
    boolean found = table.contains(key);
    VarHandle.acquireFence();
    return found;
  }

  @Override
  public boolean mightContainHash(long hash) {
    return mightContain(hash);
  }

  @Override
  public boolean add(long key) {
    recordShared(KeyType.INTEGER);
    return AtomicProbes.add(table, key);
  }

  @Override
  public boolean addHash(long hash) {
    recordShared(KeyType.BYTES);
    return AtomicProbes.add(table, hash);
  }

  /**
   * Adds every key of a plain filter.
   *
   * @throws IllegalArgumentException as {@link BloomFilter#merge} does
   */
  public void merge(BloomFilter other) {
    new Compatibility("merge").shapes(shape, other.shape()).keyTypes(keyType(), other.keyType());
    recordShared(other.keyType());
    table.array().merge(other.table.array(), AtomicProbes::or);
  }

  /** Adds every key of another concurrent filter, as {@link #merge(BloomFilter)} does. */
  public void merge(ConcurrentBloomFilter other) {
    merge(other.view());
  }

  /** Returns a plain filter with the keys added so far. */
  public BloomFilter toBloomFilter() {
    return view().copy();
  }

  @Override
  public ConcurrentBloomFilter copy() {
    return new ConcurrentBloomFilter(toBloomFilter());
  }

  /** Returns a plain filter over the same bits. */
  BloomFilter view() {
    return new BloomFilter(shape, keyType(), table.array());
  }

  @Override
  void insertAll(KeyBatches keys, KeyType type) {
    keys.forEach(
        (batch, done) -> {
          recordShared(type);
          table.touch(batch);
          for (int i = 0; i < batch.size; i++) {
            AtomicProbes.add(table, batch.values[i]);
          }
        });
  }

  @Override
  void lookUp(Batch batch) {
    table.contains(batch);
    VarHandle.acquireFence();
  }

  /** Records a key's type before its bits are set, so the atomic writes make both visible. */
  private void recordShared(KeyType type) {
    table.array().requireWritable();
    record(type);
  }

  /** Returns whether another filter has the same shape, key type and bits. */
  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof ConcurrentBloomFilter other && view().equals(other.view());
  }

  @Override
  public int hashCode() {
    return view().hashCode();
  }

  @Override
  public String toString() {
    return "Concurrent" + view();
  }
}
