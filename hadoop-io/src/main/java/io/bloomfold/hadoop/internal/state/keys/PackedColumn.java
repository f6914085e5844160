package io.bloomfold.hadoop.internal.state.keys;

import io.bloomfold.internal.format.Records;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * Numbers as their distances from the least, in as few bits each as they need. Any one can be read
 * without the others, and a column of equal numbers takes no bits at all.
 */
final class PackedColumn {
  private static final int HEADER_BYTES = Long.BYTES + 2;

  private ByteBuffer bytes = Records.allocate(0);
  private long least;
  private int shift;
  private int width;
  private int words;

  static int mostBytes(int count) {
    return HEADER_BYTES + count * Long.BYTES;
  }

  static void write(long[] values, int count, ByteBuffer out) {
    long least = values[0];
    for (int i = 1; i < count; i++) {
      least = Math.min(least, values[i]);
    }
    long used = 0;
    for (int i = 0; i < count; i++) {
      used |= values[i] - least;
    }
    int shift = used == 0 ? 0 : Long.numberOfTrailingZeros(used);
    int width = Long.SIZE - Long.numberOfLeadingZeros(used >>> shift);
    out.putLong(least).put((byte) shift).put((byte) width);
    long word = 0;
    int filled = 0;
    for (int i = 0; i < count && width > 0; i++) {
      long value = (values[i] - least) >>> shift;
      word |= value << filled;
      filled += width;
      if (filled >= Long.SIZE) {
        out.putLong(word);
        filled -= Long.SIZE;
        word = filled == 0 ? 0 : value >>> (width - filled);
      }
    }
    if (filled > 0) {
      out.putLong(word);
    }
  }

  /** Points this at a stored column, and returns where that ends. */
  int open(ByteBuffer stored, int at, int count) {
    bytes = stored;
    least = stored.getLong(at);
    shift = stored.get(at + Long.BYTES);
    width = Objects.checkIndex(stored.get(at + Long.BYTES + 1), Long.SIZE + 1);
    words = at + HEADER_BYTES;
    return words + (count * width + Long.SIZE - 1) / Long.SIZE * Long.BYTES;
  }

  long get(int index) {
    if (width == 0) {
      return least;
    }
    int bit = index * width;
    int at = words + bit / Long.SIZE * Long.BYTES;
    long value = bytes.getLong(at) >>> bit;
    if (bit % Long.SIZE + width > Long.SIZE) {
      value |= bytes.getLong(at + Long.BYTES) << -bit;
    }
    return least + ((value & (-1L >>> -width)) << shift);
  }
}
