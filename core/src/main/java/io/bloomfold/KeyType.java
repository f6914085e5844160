package io.bloomfold;

import io.bloomfold.internal.format.Header;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The keys that a filter has been given. The integer 7 and the text "7" are different keys, so a
 * filter of integers probed with text would miss every key. Connectors and the command line use
 * this record to refuse that.
 *
 * <p>Besides the constants, there is a type for each list of fields that a {@linkplain KeyHash#pair
 * composite key} can have. Each type has one instance, so {@code ==} compares them.
 */
public final class KeyType implements Serializable {
  private static final long serialVersionUID = 1;

  /** A composite type's code is a one followed by a bit for each field, below 128. */
  private static final int MOST_RECORDED_FIELDS = 6;

  private static final List<KeyType> BY_CODE =
      IntStream.range(0, 2 << MOST_RECORDED_FIELDS).mapToObj(KeyType::new).toList();

  /** No key has been added. */
  public static final KeyType NONE = ofCode(0);

  /** Integers of any width, widened to {@code long}. */
  public static final KeyType INTEGER = ofCode(1);

  /** Bytes, or text as its UTF-8 bytes. */
  public static final KeyType BYTES = ofCode(2);

  /** Keys of more than one type. */
  public static final KeyType MIXED = ofCode(3);

  /** The number in a stored filter's header. */
  final int code;

  private KeyType(int code) {
    this.code = code;
  }

  /** Returns the type of a key with two or more fields, each of them integer or bytes. */
  static KeyType composite(List<KeyType> fields) {
    int code = 1;
    for (KeyType field : fields.subList(0, Math.min(fields.size(), MOST_RECORDED_FIELDS))) {
      code = 2 * code + (field == BYTES ? 1 : 0);
    }
    return ofCode(code);
  }

  static KeyType read(Header header) throws FilterFormatException {
    if (header.keyType() >= BY_CODE.size()) {
      throw Header.unknown("key type", header.keyType());
    }
    return ofCode(header.keyType());
  }

  private static KeyType ofCode(int code) {
    return BY_CODE.get(code);
  }

  /**
   * Checks that a filter of this type may be given or asked for keys of another.
   *
   * @throws IllegalArgumentException if the types differ, and neither is {@link #NONE} or {@link
   *     #MIXED}
   */
  public void requireCompatible(KeyType keys) {
    if (clashesWith(keys)) {
      throw new IllegalArgumentException(
          "the filter holds %s keys, so %s keys would never match; cast the keys to the filter's type"
              .formatted(description(), keys.description()));
    }
  }

  boolean clashesWith(KeyType other) {
    KeyType both = union(other);
    return both != this && both != other;
  }

  KeyType union(KeyType other) {
    return this == other || other == NONE ? this : this == NONE ? other : MIXED;
  }

  boolean isComposite() {
    return code > MIXED.code;
  }

  List<KeyType> fields() {
    if (!isComposite()) {
      return this == INTEGER || this == BYTES ? List.of(this) : List.of();
    }
    return Integer.toBinaryString(code)
        .chars()
        .skip(1)
        .mapToObj(bit -> bit == '1' ? BYTES : INTEGER)
        .toList();
  }

  private String description() {
    return this == BYTES ? "text or binary" : toString().toLowerCase(Locale.ROOT);
  }

  private Object readResolve() {
    return ofCode(code);
  }

  /** Returns a constant's name, or a composite key's fields, as in {@code (BYTES, INTEGER)}. */
  @Override
  public String toString() {
    if (!isComposite()) {
      return List.of("NONE", "INTEGER", "BYTES", "MIXED").get(code);
    }
    return fields().stream().map(KeyType::toString).collect(Collectors.joining(", ", "(", ")"));
  }
}
