package io.bloomfold.spark.internal.dedup;

import io.bloomfold.internal.sizing.KeyStats;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** What the first pass saw in some partitions. It travels as bytes, which Kryo always knows. */
record KeySummary(List<Partition> partitions, KeyStats stats) {
  /** Under this share of distinct keys, too few rows are unique for a filter to pay. */
  private static final double LEAST_DISTINCT_SHARE = 0.4;

  /**
   * Under this share in one partition, Spark's aggregate does best, as it dedups before its
   * shuffle.
   */
  private static final double LEAST_TRIAL_SHARE = 0.2;

  /** Fewer rows say nothing about the rest. */
  private static final int LEAST_JUDGED_ROWS = 1 << 12;

  private static final int PARTITION_BYTES = Integer.BYTES + 3 * Long.BYTES + 1;

  record Partition(int index, long rows, long checksum, long bytes, boolean failsTrial) {}

  static KeySummary empty() {
    return new KeySummary(List.of(), new KeyStats());
  }

  /** Reads one partition's key rows. */
  static KeySummary of(int index, Iterator<byte[]> pages) {
    KeyStats stats = new KeyStats();
    Partition seen = new Partition(index, 0, 0, 0, false);
    while (pages.hasNext()) {
      KeyPage page = new KeyPage(pages.next());
      stats.add(page.hashes());
      long bytes = seen.bytes + page.rowBytes();
      seen = new Partition(index, page.rowsSoFar(), page.checksumSoFar(), bytes, failsTrial(stats));
    }
    return new KeySummary(List.of(seen), stats);
  }

  static boolean failsTrial(KeyStats keys) {
    return keys.count() >= LEAST_JUDGED_ROWS
        && keys.distinctBound() < LEAST_TRIAL_SHARE * keys.count();
  }

  boolean mostlyRepeats() {
    return stats.distinctBound() < LEAST_DISTINCT_SHARE * stats.count();
  }

  long rows() {
    return partitions.stream().mapToLong(Partition::rows).sum();
  }

  long bytesPerRow() {
    return partitions.stream().mapToLong(Partition::bytes).sum() / Math.max(1, rows());
  }

  KeySummary merge(KeySummary other) {
    return new KeySummary(
        Stream.concat(partitions.stream(), other.partitions.stream()).toList(),
        new KeyStats().merge(stats).merge(other.stats));
  }

  byte[] toBytes() {
    byte[] counted = stats.toBytes();
    ByteBuffer bytes =
        ByteBuffer.allocate(Integer.BYTES + partitions.size() * PARTITION_BYTES + counted.length);
    bytes.putInt(partitions.size());
    for (Partition one : partitions) {
      bytes.putInt(one.index).putLong(one.rows).putLong(one.checksum).putLong(one.bytes);
      bytes.put((byte) (one.failsTrial ? 1 : 0));
    }
    return bytes.put(counted).array();
  }

  static KeySummary read(byte[] stored) {
    ByteBuffer bytes = ByteBuffer.wrap(stored);
    List<Partition> partitions = new ArrayList<>();
    for (int left = bytes.getInt(); left > 0; left--) {
      partitions.add(
          new Partition(
              bytes.getInt(), bytes.getLong(), bytes.getLong(), bytes.getLong(), bytes.get() == 1));
    }
    return new KeySummary(
        partitions, new KeyStats(Arrays.copyOfRange(stored, bytes.position(), stored.length)));
  }
}
