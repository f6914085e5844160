package io.bloomfold.spark.internal.state;

import io.bloomfold.hadoop.internal.state.StateBatch.Totals;
import io.bloomfold.hadoop.internal.state.model.Settings;
import io.bloomfold.internal.urls.RuleSet;
import io.bloomfold.spark.internal.dedup.Checksum;
import io.bloomfold.spark.internal.probe.Utf8Hash;
import io.bloomfold.spark.internal.shuffle.Serialized;
import io.bloomfold.spark.internal.urls.NormalizeUrl;
import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * The first read of one partition of a batch. It gives at least one chunk of {@link Entries}. The
 * last comes with the partition's {@link Tally}, and the others with an empty array.
 */
final class KeyScan implements Iterator<Tuple2<byte[], byte[]>> {
  private static final int CHUNK_BYTES = 1 << 18;

  /**
   * What a partition's rows add up to.
   *
   * @param totals have the sum of the keys' hashes, which does not depend on their order
   * @param checksum the {@link Checksum} of the keys as they came, which does
   */
  record Tally(Totals totals, long checksum) implements Serializable {}

  private final Iterator<InternalRow> rows;
  private final KeyColumns key;
  private final KeylessRows wholeRows;
  private final @Nullable RuleSet rules;
  private final boolean withBytes;
  private final long hashMask;
  private final Checksum checksum = new Checksum();
  private long keyless;
  private long unparsed;
  private long keyBytes;
  private long content;
  private long keylessContent;
  private boolean done;

  KeyScan(
      Iterator<InternalRow> rows,
      KeyColumns key,
      DataType[] types,
      @Nullable RuleSet rules,
      Settings settings) {
    this.rows = rows;
    this.key = key;
    this.wholeRows = new KeylessRows(types);
    this.rules = rules;
    this.withBytes = settings.exact();
    this.hashMask = settings.hashMask();
  }

  /** Returns what a row adds to the checksum. */
  static long term(KeyColumns key, InternalRow row) {
    UTF8String raw = key.of(row);
    return raw == null ? Checksum.NO_KEY : Checksum.termOf(Utf8Hash.of(raw));
  }

  @Override
  public boolean hasNext() {
    return !done;
  }

  @Override
  public Tuple2<byte[], byte[]> next() {
    Entries chunk = new Entries(TaskContext.getPartitionId(), CHUNK_BYTES);
    while (chunk.size() < CHUNK_BYTES * 7 / 8 && rows.hasNext()) {
      add(rows.next(), chunk);
    }
    done = !rows.hasNext();
    Totals totals =
        new Totals(checksum.rows(), keyless, unparsed, keyBytes, content, keylessContent);
    return new Tuple2<>(
        chunk.toBytes(), done ? Serialized.write(new Tally(totals, checksum.sum())) : new byte[0]);
  }

  private void add(InternalRow next, Entries chunk) {
    int row = Math.toIntExact(checksum.rows());
    UTF8String raw = key.of(next);
    if (raw == null) {
      checksum.add(Checksum.NO_KEY);
      keyless++;
      keylessContent += wholeRows.hash(next);
      return;
    }
    long hash = Utf8Hash.of(raw);
    checksum.add(Checksum.termOf(hash));
    UTF8String normal = rules == null ? raw : NormalizeUrl.normalForm(raw, rules);
    unparsed += normal == null ? 1 : 0;
    UTF8String stored = normal == null ? raw : normal;
    content += hash;
    keyBytes += withBytes ? stored.numBytes() : 0;
    chunk.add(
        (rules == null ? hash : Utf8Hash.of(stored)) & hashMask,
        row,
        withBytes ? stored : UTF8String.EMPTY_UTF8);
  }
}
