package io.bloomfold.spark.internal.dedup;

import io.bloomfold.internal.sizing.KeyStats;
import java.io.Serializable;
import java.util.Iterator;
import org.apache.commons.lang3.ArrayUtils;

/**
 * What the first pass saw in some partitions.
 *
 * @param partitions for each its index, its count of rows, and its checksum
 * @param bytes the size of the key rows
 * @param failsTrial whether one of the partitions does
 * @param keyStats the {@link KeyStats} of the hashes
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record KeySummary(long[] partitions, long rows, long bytes, boolean failsTrial, byte[] keyStats)
    implements Serializable {
  /** Under this share of distinct keys, too few rows are unique for a filter to pay. */
  private static final double LEAST_DISTINCT_SHARE = 0.4;

  /**
   * Under this share in one partition, Spark's aggregate does best, as it dedups before its
   * shuffle.
   */
  private static final double LEAST_TRIAL_SHARE = 0.2;

  /** Fewer rows say nothing about the rest. */
  private static final int LEAST_JUDGED_ROWS = 1 << 12;

  static final KeySummary EMPTY =
      new KeySummary(new long[0], 0, 0, false, new KeyStats().toBytes());

  /** Reads one partition's key rows. */
  static KeySummary of(int index, Iterator<byte[]> pages) {
    KeyStats stats = new KeyStats();
    long[] seen = {index, 0, 0};
    long bytes = 0;
    while (pages.hasNext()) {
      KeyPage page = new KeyPage(pages.next());
      stats.add(page.hashes());
      bytes += page.rowBytes();
      seen = new long[] {index, page.rowsSoFar(), page.checksumSoFar()};
    }
    return new KeySummary(seen, seen[1], bytes, mostlyRepeatWithin(stats), stats.toBytes());
  }

  /** Returns whether one partition's keys fail the trial. */
  static boolean mostlyRepeatWithin(KeyStats keys) {
    return keys.count() >= LEAST_JUDGED_ROWS
        && keys.distinctBound() < LEAST_TRIAL_SHARE * keys.count();
  }

  KeyStats stats() {
    return new KeyStats(keyStats);
  }

  boolean mostlyRepeats() {
    return stats().distinctBound() < LEAST_DISTINCT_SHARE * stats().count();
  }

  /** Returns what the {@link RowPass} expects, from a summary of all partitions. */
  long[] checksums() {
    long[] checksums = new long[partitions.length / 3 * 2];
    for (int at = 0; at < partitions.length; at += 3) {
      System.arraycopy(partitions, at + 1, checksums, 2 * (int) partitions[at], 2);
    }
    return checksums;
  }

  KeySummary merge(KeySummary other) {
    return new KeySummary(
        ArrayUtils.addAll(partitions, other.partitions),
        rows + other.rows,
        bytes + other.bytes,
        failsTrial || other.failsTrial,
        stats().merge(other.stats()).toBytes());
  }
}
