package io.bloomfold;

import io.bloomfold.internal.format.Header;

/**
 * The keys that a filter has been given. The integer 7 and the text "7" are different keys, so a
 * filter of integers probed with text would miss every key. Connectors and the command line use
 * this record to refuse that.
 */
public enum KeyType {

  /** No key has been added. */
  NONE(0, "no"),
  /** Integers of any width, widened to {@code long}. */
  INTEGER(1, "integer"),
  /** Bytes, or text as its UTF-8 bytes. */
  BYTES(2, "text or binary"),
  /** Both integers and bytes. */
  MIXED(3, "integer and text");

  /** The number in a stored filter's header. */
  final int code;

  private final String description;

  KeyType(int code, String description) {
    this.code = code;
    this.description = description;
  }

  /**
   * Checks that a filter of this type may be given or asked for keys of another.
   *
   * @throws IllegalArgumentException if one is {@link #INTEGER} and the other {@link #BYTES}
   */
  public void requireCompatible(KeyType keys) {
    if (clashesWith(keys)) {
      throw new IllegalArgumentException(
          "the filter holds "
              + description
              + " keys, so "
              + keys.description
              + " keys would never match; cast the keys to the filter's type");
    }
  }

  boolean clashesWith(KeyType other) {
    KeyType both = union(other);
    return both != this && both != other;
  }

  KeyType union(KeyType other) {
    return this == other || other == NONE ? this : this == NONE ? other : MIXED;
  }

  static KeyType ofCode(int code) throws FilterFormatException {
    for (KeyType type : values()) {
      if (type.code == code) {
        return type;
      }
    }
    throw Header.unknown("key type", code);
  }
}
