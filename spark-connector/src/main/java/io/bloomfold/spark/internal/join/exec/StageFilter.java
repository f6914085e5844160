package io.bloomfold.spark.internal.join.exec;

import io.bloomfold.BloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.internal.Access;
import io.bloomfold.spark.internal.probe.EqualityHash;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/**
 * The broadcast filter of a finished stage's keys. It lives as long as a plan or an RDD refers to
 * it, so that a task gives the same rows whenever it runs. Spark's cleaner then frees it.
 */
public final class StageFilter implements Serializable {
  private static final long serialVersionUID = 1;

  private static final String BLOOM = "Bloom filter";
  private static final String SPARKS = "Spark's Bloom filter";
  private static final String BITMAP = "bitmap";
  private static final long CACHE_BYTES = 1 << 20;
  private static final int SPARK_HASHES = 3;

  /** Set once, by the build, before any plan has the filter. */
  transient long buildMillis;

  private final long bytes;
  private final String kind;
  private final long least;
  private final transient List<KeyBounds> bounds;

  /** A filter, the bytes of Spark's, or a bitmap's words, whose first bit is the least key. */
  private final Broadcast<Object> broadcast;

  private StageFilter(
      SparkContext context,
      Object keys,
      String kind,
      long bytes,
      long least,
      List<KeyBounds> bounds) {
    this.broadcast = JavaSparkContext.fromSparkContext(context).broadcast(keys);
    this.kind = kind;
    this.bytes = bytes;
    this.least = least;
    this.bounds = bounds;
  }

  /** Takes a Bloom filter, or a compressed bitmap. */
  static StageFilter of(SparkContext context, Filter keys, List<KeyBounds> bounds) {
    Access.get().addAll(keys, new long[] {EqualityHash.UNKNOWN}, KeyType.INTEGER);
    String kind = keys instanceof BloomFilter ? BLOOM : BITMAP;
    return new StageFilter(context, keys, kind, keys.sizeInBytes(), 0, bounds);
  }

  /** Makes an exact filter of values that lie in the given range. */
  static StageFilter bitmap(
      SparkContext context, List<long[]> values, long least, long most, List<KeyBounds> bounds) {
    long[] words = new long[Math.toIntExact(((most - least) >>> 6) + 1)];
    for (long[] chunk : values) {
      for (long value : chunk) {
        words[(int) ((value - least) >>> 6)] |= 1L << (value - least);
      }
    }
    return new StageFilter(context, words, BITMAP, (long) words.length * Long.BYTES, least, bounds);
  }

  /** Makes a filter for a {@link NativeProbe}. */
  static StageFilter ofSpark(SparkContext context, List<long[]> values, long bytes) {
    // Each hash is a cache miss for a key that is present. Spark takes their number from the count.
    long bits = bytes * Byte.SIZE;
    var filter =
        org.apache.spark.util.sketch.BloomFilter.create(
            (long) (bits * Math.log(2) / SPARK_HASHES), bits);
    values.forEach(chunk -> Arrays.stream(chunk).forEach(filter::putLong));
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try {
      filter.writeTo(stored);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new StageFilter(context, stored.toByteArray(), SPARKS, bytes, 0, List.of());
  }

  boolean isNative() {
    return kind.equals(SPARKS);
  }

  byte[] inSparksFormat() {
    return (byte[]) broadcast.value();
  }

  /** Returns whether look-ups miss the core's cache. A bitmap's keys mostly come in order. */
  public boolean gainsByBatches() {
    return kind.equals(BLOOM) && bytes > CACHE_BYTES;
  }

  /** Returns the bounds of each key column. */
  public List<KeyBounds> bounds() {
    return bounds;
  }

  public long bytes() {
    return bytes;
  }

  /** Fetches the filter. */
  public KeySet load() {
    Object keys = broadcast.value();
    return keys instanceof long[] words ? KeySet.ofBits(words, least) : KeySet.of((Filter) keys);
  }

  /** Frees the executors' copies. One that needs the filter again fetches it from the driver. */
  void leaveExecutors() {
    broadcast.unpersist(false);
  }

  @Override
  public String toString() {
    return kind + " of " + bytes + " bytes";
  }
}
