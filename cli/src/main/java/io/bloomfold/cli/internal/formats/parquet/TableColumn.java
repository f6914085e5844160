package io.bloomfold.cli.internal.formats.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;

import io.bloomfold.cli.internal.formats.CsvRows;
import java.util.List;
import java.util.function.Function;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;

/**
 * The name and type of a column, or of a part of one.
 *
 * @param type what Parquet output stores, with lists and maps in the standard layout
 */
public record TableColumn(Type type, WriterNotes notes) {
  /** Returns a column of a text format, or of a partition directory's name. */
  public static TableColumn text(String name) {
    return new TableColumn(
        Types.optional(BINARY).as(LogicalTypeAnnotation.stringType()).named(name),
        WriterNotes.NONE);
  }

  /** Returns a column of CSV, whose name has each byte as one character. */
  public static TableColumn ofCsv(String rawName) {
    return new TableColumn(
        text(CsvRows.decode(rawName)).type, new WriterNotes(null, null, rawName));
  }

  /** Returns the name in that form: as it came, unless it has been changed. */
  public String rawName() {
    String raw = notes.rawName();
    return raw != null && CsvRows.decode(raw).equals(name())
        ? raw
        : new String(name().getBytes(UTF_8), ISO_8859_1);
  }

  public String name() {
    return type.getName();
  }

  public TableColumn named(String name) {
    return new TableColumn(ParquetTypes.named(type, name, type.getRepetition()), notes);
  }

  public TableColumn optional() {
    return new TableColumn(ParquetTypes.named(type, name(), Type.Repetition.OPTIONAL), notes);
  }

  Scalar scalar() {
    return Scalar.of(type, notes);
  }

  public boolean isText() {
    return ParquetTypes.isText(type);
  }

  public boolean isUuid() {
    return ParquetTypes.isUuid(type);
  }

  public boolean isInteger() {
    return !isText() && physicalType().equals(DataTypes.LongType);
  }

  public boolean isStruct() {
    return !type.isPrimitive() && !isRepeated() && !ParquetTypes.isVariant(type);
  }

  /** Returns whether this is a list, or a map, which is a list of structs of a key and a value. */
  boolean isRepeated() {
    return ParquetTypes.isList(type) || ParquetTypes.isMap(type);
  }

  /** Returns whether a filter or a state can take the physical values, in any file's type. */
  public boolean isStorable() {
    return isText()
        || ParquetTypes.isUntyped(type)
        || scalar().sparkType() instanceof IntegralType
        || DataTypes.BinaryType.equals(scalar().sparkType());
  }

  /** Returns the fields of a struct or a variant, a list's element, or a map's entry. */
  public List<TableColumn> parts() {
    return ParquetTypes.isList(type) ? children().get(0).children() : children();
  }

  List<TableColumn> children() {
    List<Type> fields = type.isPrimitive() ? List.of() : type.asGroupType().getFields();
    return fields.stream().map(field -> new TableColumn(field, notes.ofParts())).toList();
  }

  /**
   * Returns the type in which a row holds the values: as the file stores them, whatever they stand
   * for. A date is its number of days, and a UUID its bytes. Every integer is a long.
   */
  public DataType physicalType() {
    if (type.isPrimitive()) {
      return scalar().physicalType();
    }
    return isRepeated()
        ? DataTypes.createArrayType(parts().get(0).physicalType())
        : struct(TableColumn::physicalType);
  }

  /** Returns whether Spark has a type for what the values stand for, with all of their digits. */
  public boolean isKnownToSpark() {
    return type.isPrimitive()
        ? scalar().sparkType() != null
        : parts().stream().allMatch(TableColumn::isKnownToSpark);
  }

  /** Returns that type. Where Spark has none, the physical one stands in. */
  DataType sparkType() {
    if (type.isPrimitive()) {
      DataType known = scalar().sparkType();
      return known == null ? physicalType() : known;
    } else if (ParquetTypes.isMap(type)) {
      List<TableColumn> entry = parts().get(0).parts();
      return DataTypes.createMapType(entry.get(0).sparkType(), entry.get(1).sparkType());
    } else if (ParquetTypes.isList(type)) {
      return DataTypes.createArrayType(parts().get(0).sparkType());
    }
    return isStruct() ? struct(TableColumn::sparkType) : DataTypes.VariantType;
  }

  private DataType struct(Function<TableColumn, DataType> typeOf) {
    return DataTypes.createStructType(
        parts().stream()
            .map(f -> DataTypes.createStructField(f.name(), typeOf.apply(f), true))
            .toList());
  }

  /** Returns the type's name for a message. */
  public String typeName() {
    String name;
    if (!type.isPrimitive()) {
      List<String> parts = parts().stream().map(p -> p.name() + " " + p.typeName()).toList();
      name = sparkType().typeName() + parts;
    } else if (type.getLogicalTypeAnnotation() != null) {
      name = type.getLogicalTypeAnnotation().toString();
    } else {
      name = type.asPrimitiveType().getPrimitiveTypeName().name();
    }
    return notes.duration().isEmpty() ? name : name + " (" + notes.duration() + ")";
  }
}
