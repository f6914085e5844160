package io.bloomfold.spark.internal.dedup;

import io.bloomfold.BloomFilter;
import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.shuffle.PortionIterator;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.SparkContext;

/**
 * Finds repeated hashes while moving about two bytes a row. A <em>fingerprint</em> is the top bits
 * of a hash, and a <em>bucket</em> is a range of fingerprints. A partition sorts its fingerprints,
 * and sends each bucket a <em>gap list</em>: the differences between neighbours, which are small
 * numbers. A bucket then reads its lists from all partitions, and sees which fingerprints occur
 * twice.
 *
 * <p>Two keys with one fingerprint look like a repeat. That only sends their rows through the exact
 * dedup, so it costs time and never a row.
 *
 * @param bits the width of a fingerprint
 * @param bucketBits how many of its top bits name its bucket
 */
record Fingerprints(int bits, int bucketBits) implements Serializable {
  /** With this many bits more than the count of rows has, one unique row in 256 looks repeated. */
  private static final int SPARE_BITS = 8;

  /** A bucket holds up to about 2^20 rows. */
  private static final int BUCKET_ROW_BITS = 20;

  private static final int PORTION_ROWS = 1 << 21;
  private static final int MAX_GAP_BYTES = 9;

  /** A gap list starts with its sender and its bucket. */
  private static final int HEADER_BYTES = 2 * Integer.BYTES;

  static Fingerprints forRows(long rows) {
    int rowBits = Long.SIZE - Long.numberOfLeadingZeros(rows);
    return new Fingerprints(rowBits + SPARE_BITS, Math.max(0, rowBits - BUCKET_ROW_BITS));
  }

  /** Returns how far to shift a hash to get its fingerprint. */
  int shift() {
    return Long.SIZE - bits;
  }

  /**
   * Returns how many tasks tally the buckets. Each takes up to four, which keeps the shuffle's
   * blocks large.
   */
  int tasks(SparkContext context) {
    int buckets = 1 << bucketBits;
    return Math.max(buckets / 4, Math.min(buckets, context.defaultParallelism()));
  }

  /** Returns a partition's gap lists. */
  Iterator<byte[]> gapLists(int partition, Iterator<long[]> hashes) {
    return new PortionIterator<>(hashes, rest -> sortAndEncode(partition, rest));
  }

  /** Returns the partition that a gap list is of. */
  static int sender(byte[] gapList) {
    return ByteBuffer.wrap(gapList).getInt();
  }

  static int bucket(byte[] gapList) {
    return ByteBuffer.wrap(gapList).getInt(Integer.BYTES);
  }

  /** Returns the gap list of those fingerprints that a filter may contain. */
  static byte[] passing(byte[] gapList, BloomFilter filter) {
    long[] values = Values.select(decode(List.of(gapList)), filter, true);
    return encode(sender(gapList), bucket(gapList), values, 0, values.length);
  }

  /**
   * Returns, once each and in order, the fingerprints that gap lists hold at least once or twice.
   * The result does not depend on how they were cut into lists, or on the lists' order.
   */
  long[] occurring(List<byte[]> gapLists, int times) {
    boolean oneBucket = gapLists.stream().mapToInt(Fingerprints::bucket).distinct().count() == 1;
    long[] sorted = RadixSort.sort(decode(gapLists), oneBucket ? bits - bucketBits : bits);
    int count = 0;
    for (int from = 0, to = 0; from < sorted.length; from = to) {
      while (to < sorted.length && sorted[to] == sorted[from]) {
        to++;
      }
      sorted[count] = sorted[from];
      count += to - from >= times ? 1 : 0;
    }
    return Arrays.copyOf(sorted, count);
  }

  private static long[] decode(List<byte[]> gapLists) {
    int count = 0;
    for (byte[] gapList : gapLists) {
      // A gap ends at each byte whose top bit is clear.
      for (int at = HEADER_BYTES; at < gapList.length; at++) {
        count += ~gapList[at] >>> 31;
      }
    }
    long[] values = new long[count];
    int filled = 0;
    for (byte[] gapList : gapLists) {
      filled = decode(gapList, values, filled);
    }
    return values;
  }

  private Iterator<byte[]> sortAndEncode(int partition, Iterator<long[]> hashes) {
    List<long[]> chunks = new ArrayList<>();
    int count = 0;
    while (count < PORTION_ROWS && hashes.hasNext()) {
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
    long[] sorted = RadixSort.sort(values, bits);
    List<byte[]> gapLists = new ArrayList<>();
    for (int from = 0, to = 0; from < count; from = to) {
      int bucket = bucket(sorted[from]);
      while (to < count && bucket(sorted[to]) == bucket) {
        to++;
      }
      gapLists.add(encode(partition, bucket, sorted, from, to));
    }
    return gapLists.iterator();
  }

  private int bucket(long fingerprint) {
    return (int) (fingerprint >>> (bits - bucketBits));
  }

  /** Writes gaps seven bits to a byte, with the top bit set on all but a gap's last byte. */
  private static byte[] encode(int sender, int bucket, long[] sorted, int from, int to) {
    byte[] bytes = new byte[HEADER_BYTES + (to - from) * MAX_GAP_BYTES];
    ByteBuffer.wrap(bytes).putInt(sender).putInt(bucket);
    int size = HEADER_BYTES;
    long previous = 0;
    for (int i = from; i < to; i++) {
      // Two copies prove a repeat, so more are left out, and a frequent key takes no more room.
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

  private static int decode(byte[] gapList, long[] into, int start) {
    int count = start;
    long value = 0;
    int shift = 0;
    for (int at = HEADER_BYTES; at < gapList.length; at++) {
      byte group = gapList[at];
      value += (group & 0x7fL) << shift;
      shift += 7;
      if (group >= 0) {
        into[count++] = value;
        shift = 0;
      }
    }
    return count;
  }
}
