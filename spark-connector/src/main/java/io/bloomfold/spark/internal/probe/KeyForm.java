package io.bloomfold.spark.internal.probe;

import io.bloomfold.KeyHash;
import io.bloomfold.KeyType;
import io.bloomfold.spark.internal.shim.Shim;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;

/** How a Spark value becomes the 64-bit value of the same key in the core. */
public enum KeyForm {
  NULL(KeyType.NONE, "0L"),
  INTEGER(KeyType.INTEGER, "(long) %s"),
  STRING(KeyType.BYTES, Utf8Hash.class.getName() + ".of(%s)"),
  BINARY(KeyType.BYTES, KeyHash.class.getName() + ".of(%s)");

  private final KeyType keyType;
  private final String template;

  KeyForm(KeyType keyType, String template) {
    this.keyType = keyType;
    this.template = template;
  }

  /** Returns the form of a type, or refuses one whose equal values could hash apart. */
  public static KeyForm of(DataType type) {
    if (type instanceof IntegralType) {
      return INTEGER;
    } else if (type instanceof StringType text && Shim.comparesBytes(text)) {
      return STRING;
    } else if (type instanceof BinaryType) {
      return BINARY;
    } else if (type instanceof NullType) {
      return NULL;
    }
    throw new IllegalArgumentException(
        "a key must be an integer, a string without a collation, or binary, but is "
            + type.sql()
            + "; cast it to one of those");
  }

  public KeyType keyType() {
    return keyType;
  }

  long value(Object key) {
    return switch (this) {
      case NULL, INTEGER -> ((Number) key).longValue();
      case STRING -> Utf8Hash.of((UTF8String) key);
      case BINARY -> KeyHash.of((byte[]) key);
    };
  }

  /** Returns Java code that does what {@link #value} does. */
  String code(String key) {
    return template.formatted(key);
  }
}
