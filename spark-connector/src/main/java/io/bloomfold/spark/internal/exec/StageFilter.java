package io.bloomfold.spark.internal.exec;

import io.bloomfold.BloomFilter;
import io.bloomfold.spark.internal.probe.EqualityHash;
import io.bloomfold.spark.internal.probe.KeySet;
import io.bloomfold.spark.internal.probe.SentKeys;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The broadcast filter of a finished stage's keys. Once it is freed it passes every key, so a plan
 * that runs again later, or a lost block that is computed again, still gives the right rows.
 */
public final class StageFilter implements SentKeys {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger(StageFilter.class);

  private static final String BLOOM = "Bloom filter";
  private static final long CACHE_BYTES = 1 << 20;

  private final long bytes;
  private final String kind;
  private final long least;
  private final transient List<KeyBounds> bounds;

  /** A Bloom filter, or the words of a bitmap whose first bit stands for the least key. */
  private @Nullable Broadcast<Object> broadcast;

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

  static StageFilter bloom(SparkContext context, BloomFilter keys, List<KeyBounds> bounds) {
    keys.add(EqualityHash.UNKNOWN);
    return new StageFilter(context, keys, BLOOM, keys.sizeInBytes(), 0, bounds);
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
    return new StageFilter(
        context, words, "bitmap", (long) words.length * Long.BYTES, least, bounds);
  }

  /** Returns whether look-ups miss the core's cache. A bitmap's keys mostly come in order. */
  public boolean gainsByBatches() {
    return kind.equals(BLOOM) && bytes > CACHE_BYTES;
  }

  /** Returns the bounds of each key column. */
  public List<KeyBounds> bounds() {
    return bounds;
  }

  @Override
  public long bytes() {
    return bytes;
  }

  @Override
  public KeySet load() {
    Object keys;
    try {
      keys = broadcast == null ? null : broadcast.value();
    } catch (Exception gone) {
      // The query may have ended while a lazy reader of its result still has tasks running.
      LOG.warn("Going on without a filter that cannot be fetched", gone);
      keys = null;
    }
    if (keys instanceof long[] words) {
      return KeySet.ofBits(words, least);
    }
    return keys instanceof BloomFilter filter ? KeySet.of(filter) : KeySet.everything();
  }

  /** Frees the filter on the driver and on every executor. */
  synchronized void free() {
    if (broadcast != null) {
      broadcast.destroy();
      broadcast = null;
    }
  }

  /** Holds the lock, since a broadcast cannot be serialized once it is destroyed. */
  private synchronized void writeObject(ObjectOutputStream out) throws IOException {
    out.defaultWriteObject();
  }

  @Override
  public String toString() {
    return kind + " of " + bytes + " bytes";
  }
}
