package io.bloomfold.spark.internal.state;

import io.bloomfold.KeyType;
import io.bloomfold.hadoop.internal.state.keys.CompositeKey;
import io.bloomfold.internal.format.Records;
import io.bloomfold.spark.internal.probe.KeyForm;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Turns a row into the bytes of its key, which states store: text and binary as they are, an
 * integer as eight bytes, and several columns as a {@link CompositeKey}.
 */
final class KeyColumns implements Serializable {
  private static final long serialVersionUID = 1;

  private final KeyField[] fields;
  private final KeyType keyType;

  /**
   * A column, or a field of one.
   *
   * @param name with dots between the steps to a field
   */
  private record KeyField(String name, Expression value) implements Serializable {
    static Stream<KeyField> columns(StructType schema) {
      return IntStream.range(0, schema.size())
          .mapToObj(
              at ->
                  new KeyField(
                      schema.apply(at).name(),
                      new BoundReference(at, schema.apply(at).dataType(), true)));
    }

    Stream<KeyField> inner() {
      String[] names =
          value.dataType() instanceof StructType struct ? struct.fieldNames() : new String[0];
      return IntStream.range(0, names.length)
          .mapToObj(
              at ->
                  new KeyField(
                      name + "." + names[at], new GetStructField(value, at, Option.empty())));
    }
  }

  /** Takes the named columns or fields as the key, or else all columns. */
  KeyColumns(Dataset<Row> rows, String[] names) {
    fields =
        (names.length == 0
                ? KeyField.columns(rows.schema())
                : Stream.of(names).map(name -> find(rows, name)))
            .toArray(KeyField[]::new);
    // A struct of the columns refuses what any other filter would, and names the type alike.
    StructType values = new StructType();
    for (KeyField field : fields) {
      values = values.add("column" + values.size(), field.value.dataType());
    }
    keyType = KeyForm.of(values).keyType();
  }

  /** Finds a name at the least depth that has it, so a column with a dot in its name wins. */
  private static KeyField find(Dataset<Row> rows, String name) {
    boolean exact = Boolean.parseBoolean(rows.sparkSession().conf().get("spark.sql.caseSensitive"));
    List<KeyField> found = List.of();
    for (List<KeyField> level = KeyField.columns(rows.schema()).toList();
        found.isEmpty() && !level.isEmpty();
        level = level.stream().flatMap(KeyField::inner).toList()) {
      found =
          level.stream()
              .filter(field -> exact ? name.equals(field.name) : name.equalsIgnoreCase(field.name))
              .toList();
    }
    if (found.size() != 1) {
      throw new IllegalArgumentException(
          "there is %s column or field \"%s\" among %s"
              .formatted(found.isEmpty() ? "no" : "more than one", name, List.of(rows.columns())));
    }
    return found.get(0);
  }

  List<String> names() {
    return Stream.of(fields).map(KeyField::name).toList();
  }

  KeyType keyType() {
    return keyType;
  }

  boolean isOneString() {
    return fields.length == 1 && fields[0].value.dataType() instanceof StringType;
  }

  /** Returns a row's key, or null if every column is null or empty. */
  @Nullable UTF8String of(InternalRow row) {
    if (fields.length == 1) {
      UTF8String key = value(row, fields[0]);
      return key == null || key.numBytes() == 0 ? null : key;
    }
    byte[] @Nullable [] values = new byte[fields.length][];
    for (int i = 0; i < values.length; i++) {
      UTF8String value = value(row, fields[i]);
      values[i] = value == null ? null : value.getBytes();
    }
    byte[] key = CompositeKey.of(values);
    return key.length == 0 ? null : UTF8String.fromBytes(key);
  }

  private static @Nullable UTF8String value(InternalRow row, KeyField field) {
    Object value = field.value.eval(row);
    if (value instanceof Number integer) {
      return UTF8String.fromBytes(
          Records.allocate(Long.BYTES).putLong(integer.longValue()).array());
    }
    return value instanceof byte[] bytes ? UTF8String.fromBytes(bytes) : (UTF8String) value;
  }
}
