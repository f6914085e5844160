package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.build.Bursts;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.SparkContext;
import scala.Tuple2;

/**
 * Finds repeated hashes while moving about two bytes a row. A <em>fingerprint</em> is the top of a
 * hash. A partition sorts its fingerprints and sends the gaps between them, as <em>runs</em> of
 * variable-length integers; the runs of one bucket then meet in one place.
 *
 * <p>Two keys with one fingerprint look like a repeat. That only sends their rows through the exact
 * dedup, so it costs time and never a row.
 *
 * @param bits the width of a fingerprint
 * @param bucketBits how many of its top bits name its bucket
 */
record Fingerprints(int bits, int bucketBits) implements Serializable {
  /** One unique row in 2^8, at most, shares its fingerprint with another. */
  private static final int SPARE_BITS = 8;

  /** A bucket holds up to about 2^20 rows. */
  private static final int BUCKET_ROW_BITS = 20;

  private static final int ROWS_PER_BURST = 1 << 21;
  private static final int MAX_GAP_BYTES = 9;

  /** What one bucket held. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared, and too large to box.
  record Tally(long singles, long[] repeated) {}

  static Fingerprints forRows(long rows) {
    int rowBits = Long.SIZE - Long.numberOfLeadingZeros(rows);
    return new Fingerprints(rowBits + SPARE_BITS, Math.max(0, rowBits - BUCKET_ROW_BITS));
  }

  /** Returns how far to shift a hash to get its fingerprint. */
  int shift() {
    return Long.SIZE - bits;
  }

  /**
   * Returns how many tasks tally the buckets. Four to a task spare the shuffle many tiny blocks.
   */
  int tasks(SparkContext context) {
    int buckets = 1 << bucketBits;
    return Math.max(buckets / 4, Math.min(buckets, context.defaultParallelism()));
  }

  /** Returns those of a run's fingerprints that are among some sorted ones. */
  static long[] among(byte[] run, long[] sorted) {
    long[] values = new long[run.length];
    return Arrays.stream(values, 0, decode(run, values, 0))
        .filter(value -> Arrays.binarySearch(sorted, value) >= 0)
        .toArray();
  }

  /** Returns a partition's runs, keyed by bucket. */
  Iterator<Tuple2<Integer, byte[]>> runs(Iterator<long[]> hashes) {
    return new Bursts<>(hashes, this::sortAndEncode);
  }

  /** Reads all runs of one bucket. */
  Tally tally(Iterable<byte[]> runs) {
    int count = 0;
    for (byte[] run : runs) {
      for (byte part : run) {
        count += ~part >>> 31;
      }
    }
    long[] values = new long[count];
    int filled = 0;
    for (byte[] run : runs) {
      filled = decode(run, values, filled);
    }
    long[] sorted = RadixSort.sort(values, count, bits - bucketBits);
    int singles = 0;
    int repeats = 0;
    for (int from = 0, to = 0; from < count; from = to) {
      while (to < count && sorted[to] == sorted[from]) {
        to++;
      }
      if (to - from == 1) {
        singles++;
      } else {
        sorted[repeats++] = sorted[from];
      }
    }
    return new Tally(singles, Arrays.copyOf(sorted, repeats));
  }

  private Iterator<Tuple2<Integer, byte[]>> sortAndEncode(Iterator<long[]> hashes) {
    List<long[]> chunks = new ArrayList<>();
    int count = 0;
    while (count < ROWS_PER_BURST && hashes.hasNext()) {
      chunks.add(hashes.next());
      count += chunks.get(chunks.size() - 1).length;
    }
    long[] values = new long[count];
    int filled = 0;
    for (long[] chunk : chunks) {
      for (long hash : chunk) {
        values[filled++] = hash >>> shift();
      }
    }
    long[] sorted = RadixSort.sort(values, count, bits);
    List<Tuple2<Integer, byte[]>> runs = new ArrayList<>();
    for (int from = 0, to = 0; from < count; from = to) {
      int bucket = bucket(sorted[from]);
      while (to < count && bucket(sorted[to]) == bucket) {
        to++;
      }
      runs.add(new Tuple2<>(bucket, encode(sorted, from, to)));
    }
    return runs.iterator();
  }

  private int bucket(long fingerprint) {
    return (int) (fingerprint >>> (bits - bucketBits));
  }

  /** Writes gaps seven bits to a byte, with the top bit set on all but a gap's last byte. */
  private static byte[] encode(long[] sorted, int from, int to) {
    byte[] bytes = new byte[(to - from) * MAX_GAP_BYTES];
    int size = 0;
    long previous = 0;
    for (int i = from; i < to; i++) {
      // Twice says as much as a million times, so a hot key cannot swell its bucket.
      if (i < from + 2 || sorted[i] != sorted[i - 2]) {
        long gap = sorted[i] - previous;
        for (; gap >= 0x80; gap >>>= 7) {
          bytes[size++] = (byte) (gap | 0x80);
        }
        bytes[size++] = (byte) gap;
        previous = sorted[i];
      }
    }
    return Arrays.copyOf(bytes, size);
  }

  private static int decode(byte[] run, long[] into, int start) {
    int count = start;
    long value = 0;
    int shift = 0;
    for (byte part : run) {
      value += (part & 0x7fL) << shift;
      shift += 7;
      if (part >= 0) {
        into[count++] = value;
        shift = 0;
      }
    }
    return count;
  }
}
