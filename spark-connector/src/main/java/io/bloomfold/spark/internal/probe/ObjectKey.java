package io.bloomfold.spark.internal.probe;

import io.bloomfold.KeyHash;
import io.bloomfold.KeyType;

/** How an element of an RDD becomes a key's 64-bit value. */
public enum ObjectKey {
  INTEGER,
  TEXT,
  BYTES;

  public KeyType keyType() {
    return this == INTEGER ? KeyType.INTEGER : KeyType.BYTES;
  }

  public long value(Object key) {
    return switch (this) {
      case INTEGER -> integer(key);
      case TEXT -> KeyHash.of((CharSequence) key);
      case BYTES -> KeyHash.of((byte[]) key);
    };
  }

  private static long integer(Object key) {
    if (key instanceof Long
        || key instanceof Integer
        || key instanceof Short
        || key instanceof Byte) {
      return ((Number) key).longValue();
    }
    throw new IllegalArgumentException(
        "an integer key must be a Long, Integer, Short or Byte, but is a "
            + key.getClass().getName());
  }
}
