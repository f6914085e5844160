package io.bloomfold.spark.internal.probe;

import io.bloomfold.KeyHash;
import io.bloomfold.KeyType;
import io.bloomfold.internal.Access;
import io.bloomfold.spark.internal.shim.Shim;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * How a Spark value becomes the 64-bit value of the same key in the core. A struct is a composite
 * key, and counts as null if any of its fields is.
 */
public record KeyForm(DataType type, KeyType keyType, List<KeyForm> fields)
    implements Serializable {
  /** Returns the form of a type, or refuses one whose equal values could hash apart. */
  public static KeyForm of(DataType type) {
    if (!(type instanceof StructType struct) || struct.isEmpty()) {
      return single(type);
    }
    List<KeyForm> fields =
        Stream.of(struct.fields()).map(field -> single(field.dataType())).toList();
    List<KeyType> types = fields.stream().map(KeyForm::keyType).toList();
    KeyType keyType =
        types.contains(KeyType.NONE)
            ? KeyType.NONE
            : types.size() == 1 ? types.get(0) : Access.get().composite(types);
    return new KeyForm(type, keyType, fields);
  }

  /** Returns the form of an array's elements, or of a single key. */
  public static KeyForm ofElements(DataType type) {
    return of(type instanceof ArrayType array ? array.elementType() : type);
  }

  private static KeyForm single(DataType type) {
    if (type instanceof IntegralType) {
      return new KeyForm(type, KeyType.INTEGER, List.of());
    } else if (type instanceof BinaryType
        || (type instanceof StringType text && Shim.comparesBytes(text))) {
      return new KeyForm(type, KeyType.BYTES, List.of());
    } else if (type instanceof NullType) {
      return new KeyForm(type, KeyType.NONE, List.of());
    }
    throw new IllegalArgumentException(
        "a key must be an integer, a string without a collation, or binary, but is "
            + type.sql()
            + (type instanceof ArrayType
                ? "; count the contained elements of an array instead"
                : "; cast it to one of those"));
  }

  /** Returns a key's value, or null for a null key. */
  public @Nullable Long value(@Nullable Object key) {
    if (key instanceof InternalRow row) {
      long hash = 0;
      for (int i = 0; i < fields.size(); i++) {
        Long next = row.isNullAt(i) ? null : fields.get(i).value(row.get(i, fields.get(i).type));
        if (next == null) {
          return null;
        }
        hash = i == 0 ? next : KeyHash.pair(hash, next);
      }
      return hash;
    } else if (key instanceof UTF8String text) {
      return Utf8Hash.of(text);
    } else if (key instanceof byte[] bytes) {
      return KeyHash.of(bytes);
    }
    return key == null ? null : ((Number) key).longValue();
  }

  /** Returns the values of an array's elements, or of a single key, without nulls. */
  public LongStream values(@Nullable Object keys) {
    Stream<?> each =
        keys instanceof ArrayData array
            ? Stream.of(array.toObjectArray(type))
            : Stream.ofNullable(keys);
    return each.map(this::value).filter(Objects::nonNull).mapToLong(value -> value);
  }

  /** Returns Java code that is true where {@link #value} is null. */
  public String isNullCode(ExprCode key) {
    StringJoiner code = new StringJoiner(" || ", "(", ")").add(key.isNull().code());
    for (int i = 0; i < fields.size(); i++) {
      code.add(key.value() + ".isNullAt(" + i + ")");
    }
    return code.toString();
  }

  /** Returns Java code that does what {@link #value} does, for a key that is not null. */
  public String valueCode(String key) {
    if (!fields.isEmpty()) {
      return IntStream.range(0, fields.size())
          .mapToObj(
              i -> fields.get(i).valueCode(CodeGenerator.getValue(key, fields.get(i).type, "" + i)))
          .reduce((hash, next) -> KeyHash.class.getName() + ".pair(" + hash + ", " + next + ")")
          .orElseThrow();
    } else if (keyType == KeyType.BYTES) {
      return (type instanceof BinaryType ? KeyHash.class : Utf8Hash.class).getName()
          + ".of("
          + key
          + ")";
    }
    return keyType == KeyType.NONE ? "0L" : "(long) " + key;
  }
}
