package io.bloomfold.internal.format;

import io.bloomfold.FilterFormatException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/** The format's fixed-size records: little-endian, and closed by a checksum of their own. */
public final class Records {
  /** The size of a frame's record, and the alignment of everything in a filter. */
  static final int FRAME_BYTES = 32;

  /** The encoding number of the frame that ends a filter. */
  static final int END = 0;

  private Records() {}

  public static ByteBuffer allocate(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  static int padded(int bytes) {
    return (bytes + FRAME_BYTES - 1) & -FRAME_BYTES;
  }

  public static int checksum(byte[] bytes, int length) {
    return checksum(ByteBuffer.wrap(bytes, 0, length));
  }

  static int checksum(ByteBuffer bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes.duplicate());
    return (int) crc.getValue();
  }

  static ByteBuffer seal(ByteBuffer record) {
    int body = body(record);
    return record.putInt(body, checksum(record.array(), body)).clear();
  }

  static void verify(ByteBuffer record, String name) throws FilterFormatException {
    int body = body(record);
    if (record.getInt(body) != checksum(record.array(), body)) {
      throw new FilterFormatException("damaged filter: the checksum of " + name + " is wrong");
    }
  }

  /**
   * Adds a record to the checksum in the end mark. Its own checksum is left out, because a CRC over
   * data followed by that data's CRC does not depend on the data.
   */
  static void chain(CRC32C chain, ByteBuffer record) {
    chain.update(record.array(), 0, body(record));
  }

  private static int body(ByteBuffer record) {
    return record.capacity() - Integer.BYTES;
  }
}
