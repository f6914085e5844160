package io.bloomfold;

import io.bloomfold.internal.table.Batch;
import java.nio.ByteBuffer;

/**
 * Reduces every form of key, single or batched, to a 64-bit value, and records the keys' type. A
 * kind of filter then deals in values alone. Its single-key methods go straight to its table,
 * because the JIT inlines the vector kernel only under a short chain of calls.
 */
abstract sealed class HashedFilter implements Filter permits FixedFilter, ScalableBloomFilter {
  private static final long serialVersionUID = 1;

  // These are flags and not a KeyType, because an add that may store a reference, even rarely,
  // takes twice as long.
  private boolean hasIntegers;
  private boolean hasBytes;

  /** Keys with several fields arrive only in batches, from a connector. */
  private KeyType composite = KeyType.NONE;

  HashedFilter(KeyType keyType) {
    record(keyType);
  }

  /** Adds the keys, and records their type. */
  abstract void insertAll(KeyBatches keys, KeyType type);

  /** Answers in {@link Batch#found}. */
  abstract void lookUp(Batch batch);

  /** Adds a key, and returns true if it was certainly new. */
  public abstract boolean add(long key);

  /** Adds a key, and returns true if it was certainly new. */
  public boolean add(CharSequence key) {
    return addHash(KeyHash.of(key));
  }

  /** Adds a key, and returns true if it was certainly new. */
  public boolean add(byte[] key) {
    return addHash(KeyHash.of(key));
  }

  /** Adds the key in a range of bytes, and returns true if it was certainly new. */
  public boolean add(byte[] bytes, int offset, int length) {
    return addHash(KeyHash.of(bytes, offset, length));
  }

  /** Adds a buffer's remaining bytes as a key, and returns true if it was certainly new. */
  public boolean add(ByteBuffer key) {
    return addHash(KeyHash.of(key));
  }

  /** Adds the key with this {@link KeyHash}, and returns true if it was certainly new. */
  public abstract boolean addHash(long hash);

  /**
   * Adds a batch of keys. On a filter larger than the CPU's cache this is several times faster than
   * a call per key.
   */
  public void addAll(long[] keys) {
    insertAll(KeyBatches.of(keys), KeyType.INTEGER);
  }

  /** Adds a batch of keys, as {@link #addAll(long[])} does. */
  public void addAll(CharSequence[] keys) {
    insertAll(KeyBatches.of(keys), KeyType.BYTES);
  }

  /** Adds a batch of keys, as {@link #addAll(long[])} does. */
  public void addAll(byte[][] keys) {
    insertAll(KeyBatches.of(keys), KeyType.BYTES);
  }

  /** Adds a batch of keys by their {@link KeyHash}. */
  public void addAllHashes(long[] hashes) {
    insertAll(KeyBatches.of(hashes), KeyType.BYTES);
  }

  @Override
  public void mightContain(long[] keys, boolean[] out) {
    lookUpAll(KeyBatches.of(keys), out);
  }

  @Override
  public void mightContain(CharSequence[] keys, boolean[] out) {
    lookUpAll(KeyBatches.of(keys), out);
  }

  @Override
  public void mightContain(byte[][] keys, boolean[] out) {
    lookUpAll(KeyBatches.of(keys), out);
  }

  @Override
  public void mightContainHashes(long[] hashes, boolean[] out) {
    mightContain(hashes, out);
  }

  @Override
  public KeyType keyType() {
    KeyType integers = hasIntegers ? KeyType.INTEGER : KeyType.NONE;
    return composite.union(hasBytes ? integers.union(KeyType.BYTES) : integers);
  }

  final void recordInteger() {
    hasIntegers = true;
  }

  final void recordBytes() {
    hasBytes = true;
  }

  /** Widens the key type to cover more keys. */
  final void record(KeyType added) {
    // Stores only a change, and only true, so that threads can share a filter.
    if (!hasIntegers && (added == KeyType.INTEGER || added == KeyType.MIXED)) {
      hasIntegers = true;
    }
    if (!hasBytes && (added == KeyType.BYTES || added == KeyType.MIXED)) {
      hasBytes = true;
    }
    if (added.isComposite()) {
      composite = composite.union(added);
    }
  }

  final void forgetKeyType() {
    hasIntegers = false;
    hasBytes = false;
    composite = KeyType.NONE;
  }

  /** Has Java serialization write the stored format in place of the fields. */
  final Object writeReplace() {
    return new SerializedFilter(this);
  }

  private void lookUpAll(KeyBatches keys, boolean[] out) {
    KeyBatches.requireRoom(keys.size(), out);
    keys.forEach(
        (batch, done) -> {
          lookUp(batch);
          System.arraycopy(batch.found, 0, out, done, batch.size);
        });
  }
}
