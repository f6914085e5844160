package io.bloomfold;

import io.bloomfold.internal.table.Batch;
import java.nio.ByteBuffer;
import java.util.function.IntToLongFunction;

/**
 * Reduces every form of key, single or batched, to a 64-bit value, and records the keys' type. A
 * kind of filter then deals in values alone. Its single-key methods go straight to its table,
 * because the JIT inlines the vector kernel only under a short chain of calls.
 */
abstract sealed class HashedFilter implements Filter permits BloomFilter {
  private static final long serialVersionUID = 1;

  // Not a KeyType: storing a reference on the path of an add, even rarely, doubles its time.
  private boolean hasIntegers;
  private boolean hasBytes;

  HashedFilter(KeyType keyType) {
    record(keyType);
  }

  abstract void insert(Batch batch);

  /** Answers in {@link Batch#found}. */
  abstract void lookUp(Batch batch);

  /** Prepares for a batched call with this many keys. */
  abstract void expectKeys(int keys);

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
    insertAll(keys.length, copying(keys), KeyType.INTEGER);
  }

  /** Adds a batch of keys, as {@link #addAll(long[])} does. */
  public void addAll(CharSequence[] keys) {
    insertAll(keys.length, hashing(i -> KeyHash.of(keys[i])), KeyType.BYTES);
  }

  /** Adds a batch of keys, as {@link #addAll(long[])} does. */
  public void addAll(byte[][] keys) {
    insertAll(keys.length, hashing(i -> KeyHash.of(keys[i])), KeyType.BYTES);
  }

  /** Adds a batch of keys by their {@link KeyHash}. */
  public void addAllHashes(long[] hashes) {
    insertAll(hashes.length, copying(hashes), KeyType.BYTES);
  }

  @Override
  public void mightContain(long[] keys, boolean[] out) {
    lookUpAll(keys.length, copying(keys), out);
  }

  @Override
  public void mightContain(CharSequence[] keys, boolean[] out) {
    lookUpAll(keys.length, hashing(i -> KeyHash.of(keys[i])), out);
  }

  @Override
  public void mightContain(byte[][] keys, boolean[] out) {
    lookUpAll(keys.length, hashing(i -> KeyHash.of(keys[i])), out);
  }

  @Override
  public void mightContainHashes(long[] hashes, boolean[] out) {
    mightContain(hashes, out);
  }

  @Override
  public KeyType keyType() {
    KeyType integers = hasIntegers ? KeyType.INTEGER : KeyType.NONE;
    return hasBytes ? integers.union(KeyType.BYTES) : integers;
  }

  final void recordInteger() {
    hasIntegers = true;
  }

  final void recordBytes() {
    hasBytes = true;
  }

  /** Widens the key type to cover more keys. */
  final void record(KeyType added) {
    hasIntegers |= added == KeyType.INTEGER || added == KeyType.MIXED;
    hasBytes |= added == KeyType.BYTES || added == KeyType.MIXED;
  }

  final void forgetKeyType() {
    hasIntegers = false;
    hasBytes = false;
  }

  /** Has Java serialization write the stored format in place of the fields. */
  final Object writeReplace() {
    return new SerializedFilter(this);
  }

  private void insertAll(int count, Values values, KeyType type) {
    expectKeys(count);
    Batch batch = new Batch(count);
    for (int done = 0; done < count; done += batch.size) {
      batch.size = Math.min(Batch.CAPACITY, count - done);
      values.fill(batch, done);
      insert(batch);
      record(type);
    }
  }

  private void lookUpAll(int count, Values values, boolean[] out) {
    if (out.length < count) {
      throw new IllegalArgumentException(
          "out has room for " + out.length + " answers, but there are " + count + " keys");
    }
    Batch batch = new Batch(count);
    for (int done = 0; done < count; done += batch.size) {
      batch.size = Math.min(Batch.CAPACITY, count - done);
      values.fill(batch, done);
      lookUp(batch);
      System.arraycopy(batch.found, 0, out, done, batch.size);
    }
  }

  private static Values copying(long[] values) {
    return (batch, from) -> System.arraycopy(values, from, batch.values, 0, batch.size);
  }

  private static Values hashing(IntToLongFunction hashAt) {
    return (batch, from) -> {
      for (int i = 0; i < batch.size; i++) {
        batch.values[i] = hashAt.applyAsLong(from + i);
      }
    };
  }

  /** Fills a batch with the values of a caller's keys, from an index on. */
  private interface Values {
    void fill(Batch batch, int from);
  }
}
