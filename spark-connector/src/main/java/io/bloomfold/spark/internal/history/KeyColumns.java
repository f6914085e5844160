package io.bloomfold.spark.internal.history;

import io.bloomfold.KeyType;
import io.bloomfold.spark.internal.probe.KeyForm;
import io.bloomfold.spark.internal.shim.Plans;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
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
 * integer as eight bytes, and each of several parts behind its length, which is -1 for a null.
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
    StructType parts = new StructType();
    for (DataType type : types) {
      parts = parts.add("part" + parts.size(), type);
    }
    keyType = KeyForm.of(parts).keyType();
  }

  KeyType keyType() {
    return keyType;
  }

  boolean isOneString() {
    return types.length == 1 && types[0] instanceof StringType;
  }

  /** Returns a row's key, or null if every part is null or empty. */
  @Nullable UTF8String of(InternalRow row) {
    if (types.length == 1) {
      UTF8String key = part(row, 0);
      return key == null || key.numBytes() == 0 ? null : key;
    }
    UTF8String[] parts = new UTF8String[types.length];
    int bytes = 0;
    for (int i = 0; i < parts.length; i++) {
      parts[i] = part(row, i);
      bytes += parts[i] == null ? 0 : parts[i].numBytes();
    }
    ByteBuffer key = buffer(bytes + parts.length * Integer.BYTES);
    for (UTF8String part : parts) {
      key.putInt(part == null ? -1 : part.numBytes());
      if (part != null) {
        part.writeTo(key);
      }
    }
    return bytes == 0 ? null : UTF8String.fromBytes(key.array());
  }

  private @Nullable UTF8String part(InternalRow row, int part) {
    int index = indices[part];
    if (row.isNullAt(index)) {
      return null;
    } else if (types[part] instanceof StringType) {
      return row.getUTF8String(index);
    } else if (types[part] instanceof BinaryType) {
      return UTF8String.fromBytes(row.getBinary(index));
    }
    return UTF8String.fromBytes(
        buffer(Long.BYTES).putLong(((Number) row.get(index, types[part])).longValue()).array());
  }

  private static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
