package io.bloomfold.cli.internal.formats.parquet;

import static java.util.Objects.requireNonNull;

import java.math.BigInteger;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.VariantVal;
import org.jspecify.annotations.Nullable;

/** Turns carriers back into the values that Parquet stores. */
final class RowWriter extends WriteSupport<InternalRow> {
  /** Writes one value of a row or of an array. */
  private interface Value {
    void write(SpecializedGetters from, int index, RecordConsumer out);
  }

  /** A group's field, which is left out where it is null. */
  private record Slot(Type type, int position, Value value) {
    void write(SpecializedGetters from, int index, RecordConsumer out) {
      if (!from.isNullAt(index)) {
        out.startField(type.getName(), position);
        value.write(from, index, out);
        out.endField(type.getName(), position);
      } else if (type.isRepetition(Type.Repetition.REQUIRED)) {
        // Parquet's writer would go on, and write a file that cannot be read.
        throw new IllegalStateException("the required column " + type.getName() + " has a null");
      }
    }
  }

  private final FileMetaData footer;
  private final Slot[] columns;
  private @Nullable RecordConsumer consumer;

  RowWriter(FileMetaData footer, StructType carriers) {
    this.footer = footer;
    this.columns = slots(footer.getSchema(), carriers);
  }

  @Override
  @SuppressWarnings("deprecation") // It is abstract, and its successor calls it.
  public WriteContext init(Configuration conf) {
    return new WriteContext(footer.getSchema(), footer.getKeyValueMetaData());
  }

  @Override
  public void prepareForWrite(RecordConsumer out) {
    consumer = out;
  }

  @Override
  public void write(InternalRow row) {
    RecordConsumer out = requireNonNull(consumer);
    out.startMessage();
    fields(columns, row, out);
    out.endMessage();
  }

  private static void fields(Slot[] slots, InternalRow row, RecordConsumer out) {
    for (Slot slot : slots) {
      slot.write(row, slot.position, out);
    }
  }

  private static Slot[] slots(GroupType group, StructType carriers) {
    Slot[] slots = new Slot[carriers.size()];
    Arrays.setAll(slots, i -> slot(group, i, carriers.apply(i).dataType()));
    return slots;
  }

  private static Slot slot(GroupType group, int position, DataType carrier) {
    Type type = group.getType(position);
    if (type.isPrimitive()) {
      return new Slot(type, position, leaf(type.asPrimitiveType(), carrier));
    }
    Value content = content(type.asGroupType(), carrier);
    return new Slot(
        type,
        position,
        (from, i, out) -> {
          out.startGroup();
          content.write(from, i, out);
          out.endGroup();
        });
  }

  private static Value content(GroupType group, DataType carrier) {
    if (carrier instanceof StructType struct) {
      Slot[] slots = slots(group, struct);
      return (from, i, out) -> fields(slots, from.getStruct(i, slots.length), out);
    } else if (carrier instanceof ArrayType list) {
      GroupType entry = group.getType(0).asGroupType();
      List<Slot> slots = List.of(slot(entry, 0, list.elementType()));
      return (from, i, out) -> entries(entry, slots, out, from.getArray(i));
    } else if (carrier instanceof MapType map) {
      GroupType entry = group.getType(0).asGroupType();
      List<Slot> slots = List.of(slot(entry, 0, map.keyType()), slot(entry, 1, map.valueType()));
      return (from, i, out) -> {
        MapData data = from.getMap(i);
        entries(entry, slots, out, data.keyArray(), data.valueArray());
      };
    }
    Slot[] slots = {slot(group, 0, DataTypes.BinaryType), slot(group, 1, DataTypes.BinaryType)};
    return (from, i, out) -> {
      VariantVal variant = from.getVariant(i);
      fields(
          slots,
          new GenericInternalRow(new Object[] {variant.getMetadata(), variant.getValue()}),
          out);
    };
  }

  private static void entries(
      GroupType entry, List<Slot> slots, RecordConsumer out, ArrayData... arrays) {
    if (arrays[0].numElements() > 0) {
      out.startField(entry.getName(), 0);
      for (int i = 0; i < arrays[0].numElements(); i++) {
        out.startGroup();
        for (Slot slot : slots) {
          slot.write(arrays[slot.position], i, out);
        }
        out.endGroup();
      }
      out.endField(entry.getName(), 0);
    }
  }

  /** An unsigned integer's carrier is wider than it, and its low bits are what is stored. */
  private static Value leaf(PrimitiveType type, DataType carrier) {
    if (carrier instanceof DecimalType decimal) {
      return decimal(type, decimal);
    } else if (carrier instanceof StringType) {
      return (from, i, out) -> out.addBinary(bytes(from.getUTF8String(i).getBytes()));
    } else if (carrier.equals(DataTypes.BinaryType)) {
      return (from, i, out) -> out.addBinary(bytes(from.getBinary(i)));
    }
    Scalar scalar = Scalar.of(new TableColumn(type, carrier, WriterNotes.NONE));
    // Spark holds a timestamp in microseconds, whatever the file's unit.
    long divisor = carrier.equals(DataTypes.LongType) ? 1 : Math.max(1, scalar.unitNanos() / 1000);
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> (from, i, out) -> out.addBoolean(from.getBoolean(i));
      case FLOAT -> (from, i, out) -> out.addFloat(from.getFloat(i));
      case DOUBLE -> (from, i, out) -> out.addDouble(from.getDouble(i));
      case INT32 ->
          switch (carrier.defaultSize()) {
            case Byte.BYTES -> (from, i, out) -> out.addInteger(from.getByte(i));
            case Short.BYTES -> (from, i, out) -> out.addInteger(from.getShort(i));
            case Integer.BYTES -> (from, i, out) -> out.addInteger(from.getInt(i));
            default -> (from, i, out) -> out.addInteger((int) from.getLong(i));
          };
      case INT96 -> (from, i, out) -> out.addBinary(int96(from.getLong(i)));
      default -> (from, i, out) -> out.addLong(from.getLong(i) / divisor);
    };
  }

  private static Value decimal(PrimitiveType type, DecimalType carrier) {
    return (from, i, out) -> {
      BigInteger digits =
          from.getDecimal(i, carrier.precision(), carrier.scale())
              .toJavaBigDecimal()
              .unscaledValue();
      switch (type.getPrimitiveTypeName()) {
        case INT32 -> out.addInteger(digits.intValue());
        case INT64 -> out.addLong(digits.longValue());
        default -> out.addBinary(bytes(Scalar.bytes(digits, type.getTypeLength())));
      }
    };
  }

  private static Binary int96(long micros) {
    return bytes(Scalar.int96(Instant.EPOCH.plus(micros, ChronoUnit.MICROS)));
  }

  private static Binary bytes(byte[] value) {
    return Binary.fromReusedByteArray(value);
  }
}
