package io.bloomfold.spark.internal.probe;

import com.dynatrace.hash4j.hashing.ByteAccess;
import io.bloomfold.internal.kernel.ByteHash;
import java.nio.ByteOrder;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** Hashes Spark's strings where they lie. Generated code calls this. */
public final class Utf8Hash {
  private static final boolean LITTLE_ENDIAN = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;

  /** For strings in a page of longs or off the heap. */
  private static final ByteAccess<UTF8String> MEMORY =
      new ByteAccess<>() {
        @Override
        public byte getByte(UTF8String text, long at) {
          return Platform.getByte(text.getBaseObject(), text.getBaseOffset() + at);
        }

        @Override
        public int getInt(UTF8String text, long at) {
          int value = Platform.getInt(text.getBaseObject(), text.getBaseOffset() + at);
          return LITTLE_ENDIAN ? value : Integer.reverseBytes(value);
        }

        @Override
        public long getLong(UTF8String text, long at) {
          long value = Platform.getLong(text.getBaseObject(), text.getBaseOffset() + at);
          return LITTLE_ENDIAN ? value : Long.reverseBytes(value);
        }
      };

  private Utf8Hash() {}

  /** Returns the {@link io.bloomfold.KeyHash} of the string's bytes, valid UTF-8 or not. */
  public static long of(UTF8String text) {
    if (text.getBaseObject() instanceof byte[] bytes) {
      int start = (int) (text.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET);
      return ByteHash.XXH3.hashBytesToLong(bytes, start, text.numBytes());
    }
    return ByteHash.XXH3.hashBytesToLong(text, 0, text.numBytes(), MEMORY);
  }
}
