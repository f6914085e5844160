package io.bloomfold.cli.internal.formats.parquet;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;

import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/**
 * A column's name and type.
 *
 * @param type what Parquet output stores, with lists and maps in the standard layout
 * @param carrier what Spark holds the values as
 */
public record TableColumn(Type type, DataType carrier, WriterNotes notes) {
  /** Returns a column of a text format, or of a partition directory's name. */
  public static TableColumn text(String name) {
    return new TableColumn(
        Types.optional(BINARY).as(LogicalTypeAnnotation.stringType()).named(name),
        DataTypes.StringType,
        WriterNotes.NONE);
  }

  public static StructType carriers(List<TableColumn> columns) {
    return DataTypes.createStructType(
        columns.stream().map(c -> DataTypes.createStructField(c.name(), c.carrier, true)).toList());
  }

  public String name() {
    return type.getName();
  }

  public TableColumn named(String name) {
    return new TableColumn(ParquetTypes.named(type, name, type.getRepetition()), carrier, notes);
  }

  public TableColumn optional() {
    return new TableColumn(
        ParquetTypes.named(type, name(), Type.Repetition.OPTIONAL), carrier, notes);
  }

  /** Returns a struct's fields, a list's element, or a map's key and value. */
  public List<TableColumn> parts() {
    List<DataType> carriers = new ArrayList<>();
    Type group = type;
    if (carrier instanceof StructType struct) {
      List.of(struct.fields()).forEach(field -> carriers.add(field.dataType()));
    } else if (carrier instanceof ArrayType list) {
      carriers.add(list.elementType());
      group = type.asGroupType().getType(0);
    } else if (carrier instanceof MapType map) {
      carriers.addAll(List.of(map.keyType(), map.valueType()));
      group = type.asGroupType().getType(0);
    }
    List<TableColumn> parts = new ArrayList<>();
    for (DataType part : carriers) {
      parts.add(new TableColumn(group.asGroupType().getType(parts.size()), part, WriterNotes.NONE));
    }
    return parts;
  }

  /** Returns whether the carrier has the column's meaning, and is not just its stored form. */
  public boolean isKnownToSpark() {
    return type.isPrimitive()
        ? new ParquetTypes(carrier.equals(DataTypes.BinaryType)).isKnown(type)
        : parts().stream().allMatch(TableColumn::isKnownToSpark);
  }

  /** Returns the type's name for a message. */
  public String typeName() {
    String name;
    if (!type.isPrimitive()) {
      List<String> parts = parts().stream().map(p -> p.name() + " " + p.typeName()).toList();
      name = carrier.typeName() + parts;
    } else if (type.getLogicalTypeAnnotation() != null) {
      name = type.getLogicalTypeAnnotation().toString();
    } else {
      name = type.asPrimitiveType().getPrimitiveTypeName().name();
    }
    return notes.duration().isEmpty() ? name : name + " (" + notes.duration() + ")";
  }
}
