package io.bloomfold.hadoop.internal.state.keys;

import io.bloomfold.internal.format.Records;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The stored bytes of a key of several columns: each behind its length, which is -1 for a null. */
public final class CompositeKey {
  private CompositeKey() {}

  /** Returns no bytes if every column is null or empty. */
  public static byte[] of(byte[] @Nullable [] columns) {
    int bytes = 0;
    for (byte[] column : columns) {
      bytes += column == null ? 0 : column.length;
    }
    if (bytes == 0) {
      return new byte[0];
    }
    ByteBuffer key = Records.allocate(bytes + columns.length * Integer.BYTES);
    for (byte[] column : columns) {
      key.putInt(column == null ? -1 : column.length);
      if (column != null) {
        key.put(column);
      }
    }
    return key.array();
  }
}
