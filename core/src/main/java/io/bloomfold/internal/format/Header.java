package io.bloomfold.internal.format;

import io.bloomfold.FilterFormatException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The 64 bytes that open a filter. This class checks their framing; each kind of filter checks the
 * values.
 *
 * @param kind the code of the kind of filter that follows
 * @param options a kind's own small settings, or zero
 * @param parameter a kind's own large setting, or zero
 */
public record Header(
    int kind,
    int keyType,
    int rounds,
    long seed,
    long blocks,
    long expectedKeys,
    double fpp,
    long parameter,
    int options) {

  /** In place of a {@link #kind}, this marks one stage inside a scalable filter. */
  public static final int STAGE = 6;

  static final int BYTES = 64;

  private static final byte[] MAGIC = {(byte) 0x89, 'B', 'L', 'O', 'O', 'M', '\r', '\n'};
  private static final int VERSION = 1;
  private static final int XXH3 = 1;

  ByteBuffer encode() {
    ByteBuffer bytes = Records.allocate(BYTES).put(MAGIC).putShort((short) VERSION);
    bytes.put((byte) kind).put((byte) XXH3).put((byte) keyType).put((byte) rounds);
    bytes.putShort((short) 0).putLong(seed).putLong(blocks).putLong(expectedKeys).putDouble(fpp);
    return Records.seal(bytes.putLong(parameter).putInt(options));
  }

  /** Returns whether these bytes agree with the magic, as far as they go. */
  public static boolean couldStart(byte[] bytes) {
    int known = Math.min(bytes.length, MAGIC.length);
    return Arrays.equals(bytes, 0, known, MAGIC, 0, known);
  }

  /** Decodes the bytes that arrived, which may be too few. */
  static Header decode(ByteBuffer bytes) throws FilterFormatException {
    if (!couldStart(Arrays.copyOf(bytes.array(), bytes.limit()))) {
      throw new FilterFormatException("not a Bloomfold filter: it does not start with the magic");
    }
    if (bytes.limit() < BYTES) {
      throw new FilterFormatException(
          "truncated filter: the header has " + bytes.limit() + " of " + BYTES + " bytes");
    }
    Records.verify(bytes, "the header");
    requireKnown("format version", Short.toUnsignedInt(bytes.getShort(8)), VERSION);
    requireKnown("hash", Byte.toUnsignedInt(bytes.get(11)), XXH3);
    requireKnown("flags", Short.toUnsignedInt(bytes.getShort(14)), 0);
    return new Header(
        Byte.toUnsignedInt(bytes.get(10)),
        Byte.toUnsignedInt(bytes.get(12)),
        Byte.toUnsignedInt(bytes.get(13)),
        bytes.getLong(16),
        bytes.getLong(24),
        bytes.getLong(32),
        bytes.getDouble(40),
        bytes.getLong(48),
        bytes.getInt(56));
  }

  /** Refuses a field whose value only a later version could have written. */
  public static void requireKnown(String field, long value, long known)
      throws FilterFormatException {
    if (value != known) {
      throw unknown(field, value);
    }
  }

  public static FilterFormatException unknown(String field, long value) {
    return new FilterFormatException(
        "unknown " + field + " " + value + "; read this filter with a newer Bloomfold");
  }
}
