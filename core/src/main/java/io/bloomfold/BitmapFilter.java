package io.bloomfold;

import com.esotericsoftware.kryo.DefaultSerializer;
import io.bloomfold.internal.FilterKryoSerializer;
import io.bloomfold.internal.format.FrameReader;
import io.bloomfold.internal.format.FrameWriter;
import io.bloomfold.internal.format.Header;
import io.bloomfold.internal.format.Kind;
import io.bloomfold.internal.table.LongSet;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An exact filter of {@code long} keys, negative ones too: it has no false positives and needs no
 * size. It is smaller than a Bloom filter when at least about one id in ten of its range is used.
 * For scattered keys, such as hashes, it is many times larger.
 *
 * <p>It holds no text or bytes, so a look-up of those is always false. Adding is not thread-safe.
 */
@DefaultSerializer(FilterKryoSerializer.class)
public final class BitmapFilter implements Filter {
  private static final long serialVersionUID = 1;
  private static final Header HEADER =
      new Header(Kind.BITMAP.code, KeyType.INTEGER.code, 0, 0, 0, 0, 0, 0, 0);

  private final transient LongSet keys;

  private BitmapFilter(LongSet keys) {
    this.keys = keys;
  }

  /** Makes an empty filter. */
  public static BitmapFilter create() {
    return new BitmapFilter(new LongSet());
  }

  /** Reads a bitmap filter, as {@link Filter#readFrom} does. */
  public static BitmapFilter readFrom(InputStream in) throws IOException {
    return FilterReader.read(in, BitmapFilter.class);
  }

  /** Reads a file that holds a bitmap filter, as {@link Filter#load} does. */
  public static BitmapFilter load(Path file) throws IOException {
    return FilterReader.load(file, BitmapFilter.class);
  }

  static BitmapFilter read(FrameReader reader, Header header) throws IOException {
    if (!header.equals(HEADER)) {
      throw new FilterFormatException("damaged filter: a bitmap cannot have the " + header);
    }
    return new BitmapFilter(reader.readKeys());
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    FrameWriter.write(out, HEADER, keys);
  }

  /** Adds a key, and returns whether it was new. */
  public boolean add(long key) {
    return keys.add(key);
  }

  /** Adds a batch of keys. */
  public void addAll(long[] batch) {
    for (long key : batch) {
      keys.add(key);
    }
  }

  /** Adds every key of another filter. */
  public void merge(BitmapFilter other) {
    keys.merge(other.keys);
  }

  @Override
  public boolean mightContain(long key) {
    return keys.contains(key);
  }

  @Override
  public void mightContain(long[] batch, boolean[] out) {
    KeyBatches.requireRoom(batch.length, out);
    for (int i = 0; i < batch.length; i++) {
      out[i] = keys.contains(batch[i]);
    }
  }

  @Override
  public void mightContain(CharSequence[] batch, boolean[] out) {
    findNone(batch.length, out);
  }

  @Override
  public void mightContain(byte[][] batch, boolean[] out) {
    findNone(batch.length, out);
  }

  @Override
  public boolean mightContainHash(long hash) {
    return false;
  }

  @Override
  public void mightContainHashes(long[] hashes, boolean[] out) {
    findNone(hashes.length, out);
  }

  /** Returns {@link KeyType#INTEGER}, even while the filter is empty. */
  @Override
  public KeyType keyType() {
    return KeyType.INTEGER;
  }

  /** Returns 0. */
  @Override
  public double expectedFpp() {
    return 0;
  }

  /** Returns the exact number of keys. */
  @Override
  public long approximateCount() {
    return keys.size();
  }

  @Override
  public long sizeInBytes() {
    return keys.sizeInBytes();
  }

  @Override
  public long heapBytes() {
    return keys.heapBytes();
  }

  @Override
  public BitmapFilter copy() {
    BitmapFilter copy = create();
    copy.merge(this);
    return copy;
  }

  private static void findNone(int count, boolean[] out) {
    KeyBatches.requireRoom(count, out);
    Arrays.fill(out, 0, count, false);
  }

  private Object writeReplace() {
    return new SerializedFilter(this);
  }

  /** Returns whether another filter has the same keys. */
  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof BitmapFilter other && keys.hasSameKeys(other.keys);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(keys.size());
  }

  @Override
  public String toString() {
    return "BitmapFilter[" + keys.size() + " keys]";
  }
}
