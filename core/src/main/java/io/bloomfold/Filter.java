package io.bloomfold;

import io.bloomfold.internal.format.AtomicFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * A set of keys that never reports an added key as absent, and reports an absent key as present at
 * the rate {@link #expectedFpp()}. This is the read-only face of every kind of filter.
 *
 * <p>Integers of any width are the same key as their {@code long}. Text is the same key as its
 * UTF-8 bytes, and the empty key is a key. Null is not.
 *
 * <p>Any number of threads may read a filter while none changes it. Files, Java serialization and
 * Kryo all carry the bytes of {@link #writeTo}.
 */
public sealed interface Filter extends Serializable permits HashedFilter, BitmapFilter {
  /** Returns false if the key was certainly never added. */
  boolean mightContain(long key);

  /** Returns false if the key was certainly never added. */
  default boolean mightContain(CharSequence key) {
    return mightContainHash(KeyHash.of(key));
  }

  /** Returns false if the key was certainly never added. */
  default boolean mightContain(byte[] key) {
    return mightContainHash(KeyHash.of(key));
  }

  /** Returns false if the key in this range of bytes was certainly never added. */
  default boolean mightContain(byte[] bytes, int offset, int length) {
    return mightContainHash(KeyHash.of(bytes, offset, length));
  }

  /** Returns false if the buffer's remaining bytes were certainly never added. */
  default boolean mightContain(ByteBuffer key) {
    return mightContainHash(KeyHash.of(key));
  }

  /**
   * Sets {@code out[i]} to the answer for {@code keys[i]}. On a filter larger than the CPU's cache
   * this is several times faster than a call per key.
   *
   * @throws IllegalArgumentException if {@code out} is shorter than {@code keys}
   */
  void mightContain(long[] keys, boolean[] out);

  /** Looks up a batch, as {@link #mightContain(long[], boolean[])} does. */
  void mightContain(CharSequence[] keys, boolean[] out);

  /** Looks up a batch, as {@link #mightContain(long[], boolean[])} does. */
  void mightContain(byte[][] keys, boolean[] out);

  /** Returns false if the key with this {@link KeyHash} was certainly never added. */
  boolean mightContainHash(long hash);

  /** Looks up a batch of keys by their {@link KeyHash}. */
  void mightContainHashes(long[] hashes, boolean[] out);

  /** Returns the type of the keys added so far. */
  KeyType keyType();

  /**
   * Returns the chance that an absent key is reported present now. It comes from the bits that are
   * set, so it stays true for an overfilled or merged filter. It reads the whole filter.
   */
  double expectedFpp();

  /**
   * Estimates the number of distinct keys, or returns {@code Long.MAX_VALUE} if every bit is set.
   * It reads the whole filter.
   */
  long approximateCount();

  /** Returns the size of the filter's data when all of it is in memory. */
  long sizeInBytes();

  /**
   * Estimates the heap that the filter takes now. That is less than {@link #sizeInBytes()} while a
   * large filter holds few keys.
   */
  long heapBytes();

  /** Returns an independent filter with the same content. */
  Filter copy();

  /** Writes the filter, and leaves the stream open. Equal filters give equal bytes. */
  void writeTo(OutputStream out) throws IOException;

  /** Writes the filter to a file atomically: a reader finds the old file or the whole new one. */
  default void save(Path file) throws IOException {
    AtomicFile.write(file, this::writeTo);
  }

  /**
   * Reads a filter of any kind, and consumes exactly its bytes.
   *
   * @throws FilterFormatException if they are not a whole, undamaged filter that fits this JVM
   */
  static Filter readFrom(InputStream in) throws IOException {
    return FilterReader.read(in, Filter.class);
  }

  /**
   * Reads a file that holds one filter of any kind.
   *
   * @throws FilterFormatException if it is not a whole, undamaged filter that fits this JVM
   */
  static Filter load(Path file) throws IOException {
    return FilterReader.load(file, Filter.class);
  }

  /**
   * Opens a file of any kind and size as a read-only filter whose data stays out of the heap. It
   * reads the file once to verify its checksums. A method that would change the filter throws
   * {@link UnsupportedOperationException}; {@link #copy()} gives one that can change.
   *
   * <p>Replacing the file, as {@link #save} does, leaves the view as it was. Do not write into it.
   *
   * @throws FilterFormatException if the file is not a whole, undamaged filter
   */
  static Filter map(Path file) throws IOException {
    return FilterReader.map(file, true);
  }

  /**
   * Maps a file as {@link #map} does, but checks only its structure and not its data. It opens at
   * once, and a damaged file may then miss keys.
   */
  static Filter mapUnverified(Path file) throws IOException {
    return FilterReader.map(file, false);
  }
}
