package io.bloomfold.spark.internal.state;

import io.bloomfold.KeyType;
import io.bloomfold.hadoop.internal.state.keys.CompositeKey;
import io.bloomfold.internal.format.Records;
import io.bloomfold.spark.internal.probe.KeyForm;
import io.bloomfold.spark.internal.shim.Plans;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Turns a row into the bytes of its key, which states store: text and binary as they are, an
 * integer as eight bytes, and several columns as a {@link CompositeKey}.
 */
final class KeyColumns implements Serializable {
  private static final long serialVersionUID = 1;

  private final int[] indices;
  private final DataType[] types;
  private final KeyType keyType;

  KeyColumns(Dataset<Row> rows, List<Attribute> columns) {
    indices = columns.stream().mapToInt(Plans.columns(rows)::indexOf).toArray();
    types = columns.stream().map(Attribute::dataType).toArray(DataType[]::new);
    // A struct of the columns refuses what any other filter would, and names the type alike.
    StructType values = new StructType();
    for (DataType type : types) {
      values = values.add("column" + values.size(), type);
    }
    keyType = KeyForm.of(values).keyType();
  }

  KeyType keyType() {
    return keyType;
  }

  boolean isOneString() {
    return types.length == 1 && types[0] instanceof StringType;
  }

  /** Returns a row's key, or null if every column is null or empty. */
  @Nullable UTF8String of(InternalRow row) {
    if (types.length == 1) {
      UTF8String key = value(row, 0);
      return key == null || key.numBytes() == 0 ? null : key;
    }
    byte[] @Nullable [] values = new byte[types.length][];
    for (int i = 0; i < values.length; i++) {
      UTF8String value = value(row, i);
      values[i] = value == null ? null : value.getBytes();
    }
    byte[] key = CompositeKey.of(values);
    return key.length == 0 ? null : UTF8String.fromBytes(key);
  }

  private @Nullable UTF8String value(InternalRow row, int column) {
    int index = indices[column];
    if (row.isNullAt(index)) {
      return null;
    } else if (types[column] instanceof StringType) {
      return row.getUTF8String(index);
    } else if (types[column] instanceof BinaryType) {
      return UTF8String.fromBytes(row.getBinary(index));
    }
    return UTF8String.fromBytes(
        Records.allocate(Long.BYTES)
            .putLong(((Number) row.get(index, types[column])).longValue())
            .array());
  }
}
