package io.bloomfold.cli.internal.formats.parquet;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.Type.Repetition.REPEATED;
import static org.apache.parquet.schema.Type.Repetition.REQUIRED;

import java.util.List;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

/** Tells Parquet's types apart, and gives lists, maps and variants one layout each. */
final class ParquetTypes {
  private ParquetTypes() {}

  /**
   * Returns a field's type in the standard layout, whichever of the format's older ones it has.
   *
   * @throws IllegalArgumentException if the format does not allow the type
   */
  static Type standard(Type field) {
    return standard(field, field.getName());
  }

  private static Type standard(Type field, String name) {
    return field.isRepetition(REPEATED)
        ? list(standard(field, "element", REQUIRED), name, REQUIRED)
        : standard(field, name, field.getRepetition());
  }

  private static Type standard(Type type, String name, Repetition repetition) {
    if (type.isPrimitive()) {
      return named(type, name, repetition);
    }
    List<Type> fields = type.asGroupType().getFields();
    Types.GroupBuilder<GroupType> group = Types.buildGroup(repetition);
    if (isVariant(type)) {
      return group
          .as(type.getLogicalTypeAnnotation())
          .addFields(
              Types.required(BINARY).named("metadata"), Types.required(BINARY).named("value"))
          .named(name);
    } else if (!isList(type) && !isMap(type)) {
      require(!fields.isEmpty());
      require(fields.stream().map(Type::getName).distinct().count() == fields.size());
      return new GroupType(repetition, name, fields.stream().map(ParquetTypes::standard).toList());
    }
    require(fields.size() == 1 && fields.get(0).isRepetition(REPEATED));
    Type entry = fields.get(0);
    if (isList(type)) {
      Type element =
          hasTwoLevels(type.asGroupType())
              ? standard(entry, "element", REQUIRED)
              : standard(entry.asGroupType().getType(0), "element");
      return list(element, name, repetition);
    }
    require(!entry.isPrimitive() && entry.asGroupType().getFieldCount() == 2);
    Type key = named(standard(entry.asGroupType().getType(0)), "key", REQUIRED);
    Type value = standard(entry.asGroupType().getType(1), "value");
    return group
        .as(LogicalTypeAnnotation.mapType())
        .addField(new GroupType(REPEATED, "key_value", key, value))
        .named(name);
  }

  private static Type list(Type element, String name, Repetition repetition) {
    return Types.list(repetition).element(element).named(name);
  }

  private static void require(boolean allowed) {
    if (!allowed) {
      throw new IllegalArgumentException("Parquet does not allow this type");
    }
  }

  /** Returns whether a list's repeated field is its element, and not a group around that. */
  static boolean hasTwoLevels(GroupType list) {
    Type entry = list.getType(0);
    return entry.isPrimitive()
        || entry.asGroupType().getFieldCount() != 1
        || entry.asGroupType().getType(0).isRepetition(REPEATED)
        || List.of("array", list.getName() + "_tuple").contains(entry.getName());
  }

  static boolean isList(Type type) {
    return isMarked(type, "LIST");
  }

  static boolean isMap(Type type) {
    return isMarked(type, "MAP", "MAP_KEY_VALUE");
  }

  static boolean isVariant(Type type) {
    return isMarked(type, "VARIANT(1)");
  }

  static boolean isText(Type type) {
    return isMarked(type, "STRING", "ENUM", "JSON");
  }

  static boolean isUuid(Type type) {
    return isMarked(type, "UUID");
  }

  /** Returns whether this is the type that Arrow gives a column of nothing but nulls. */
  static boolean isUntyped(Type type) {
    return isMarked(type, "UNKNOWN");
  }

  /** Logical types go by name, since the Parquet of Spark 4.0 has no class for some. */
  private static boolean isMarked(Type type, String... names) {
    return List.of(names).contains(String.valueOf(type.getLogicalTypeAnnotation()));
  }

  /** Returns whether two types store their values alike, whatever their names and repetitions. */
  static boolean same(Type one, Type other) {
    return named(one, "", REQUIRED).equals(named(other, "", REQUIRED));
  }

  static Type named(Type type, String name, Repetition repetition) {
    if (!type.isPrimitive()) {
      return Types.buildGroup(repetition)
          .as(type.getLogicalTypeAnnotation())
          .addFields(type.asGroupType().getFields().toArray(Type[]::new))
          .named(name);
    }
    PrimitiveType leaf = type.asPrimitiveType();
    return Types.primitive(leaf.getPrimitiveTypeName(), repetition)
        .length(leaf.getPrimitiveTypeName() == FIXED_LEN_BYTE_ARRAY ? leaf.getTypeLength() : 0)
        .as(type.getLogicalTypeAnnotation())
        .named(name);
  }
}
