package io.bloomfold.spark.internal.history;

import io.bloomfold.internal.kernel.Placement;
import io.bloomfold.spark.internal.build.Packs;
import io.bloomfold.spark.internal.probe.Utf8Hash;
import io.bloomfold.spark.internal.urls.UrlNormalizer;
import io.bloomfold.spark.internal.urls.Utf8Urls;
import java.util.Iterator;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** The first read of one partition of a batch: chunks of {@link Entries}, and then its totals. */
@SuppressWarnings("EnumOrdinal") // The totals travel within one job, and are never stored.
final class KeyScan implements Iterator<Tuple2<Boolean, byte[]>> {
  private static final int CHUNK_BYTES = 1 << 18;

  /** The numbers that end a partition, in their order. */
  enum Total {
    ROWS,
    KEYLESS,
    UNPARSED,
    ENTRY_BYTES,
    /** The sum of the keys' hashes. */
    CONTENT,
    /** What {@link #digest} makes of the rows. */
    DIGEST
  }

  private final Iterator<InternalRow> rows;
  private final KeyColumns key;
  private final @Nullable UrlNormalizer rules;
  private final boolean withBytes;
  private final long[] totals = new long[Total.values().length];
  private boolean done;

  KeyScan(
      Iterator<InternalRow> rows,
      KeyColumns key,
      @Nullable UrlNormalizer rules,
      boolean withBytes) {
    this.rows = rows;
    this.key = key;
    this.rules = rules;
    this.withBytes = withBytes;
  }

  /** Adds the hash of a row's key, as it came, to a digest that depends on the rows' order. */
  static long digest(long before, long hash) {
    return Placement.mix(before + 1) + hash;
  }

  static long total(byte[] totals, Total which) {
    return Packs.wrap(totals).getLong(which.ordinal() * Long.BYTES);
  }

  @Override
  public boolean hasNext() {
    return !done;
  }

  /** Returns true and a chunk, or false and the totals. */
  @Override
  public Tuple2<Boolean, byte[]> next() {
    Entries chunk = new Entries(TaskContext.getPartitionId(), CHUNK_BYTES);
    while (chunk.size() < CHUNK_BYTES * 7 / 8 && rows.hasNext()) {
      add(key.of(rows.next()), chunk);
    }
    if (chunk.size() > 0) {
      add(Total.ENTRY_BYTES, chunk.size());
      return new Tuple2<>(true, chunk.toBytes());
    }
    done = true;
    byte[] bytes = new byte[totals.length * Long.BYTES];
    Packs.wrap(bytes).asLongBuffer().put(totals);
    return new Tuple2<>(false, bytes);
  }

  private void add(@Nullable UTF8String raw, Entries chunk) {
    int row = Math.toIntExact(add(Total.ROWS, 1));
    long hash = raw == null ? 0 : Utf8Hash.of(raw);
    totals[Total.DIGEST.ordinal()] = digest(totals[Total.DIGEST.ordinal()], hash);
    if (raw == null) {
      add(Total.KEYLESS, 1);
      return;
    }
    UTF8String normal = rules == null ? raw : Utf8Urls.normalize(raw, rules);
    add(Total.UNPARSED, normal == null ? 1 : 0);
    UTF8String stored = normal == null ? raw : normal;
    add(Total.CONTENT, hash);
    chunk.add(
        rules == null ? hash : Utf8Hash.of(stored),
        row,
        withBytes ? stored : UTF8String.EMPTY_UTF8);
  }

  /** Returns the total before. */
  private long add(Total which, long amount) {
    totals[which.ordinal()] += amount;
    return totals[which.ordinal()] - amount;
  }
}
