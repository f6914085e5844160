package io.bloomfold.cli.internal.tables;

import io.bloomfold.cli.internal.formats.Format;
import io.bloomfold.cli.internal.formats.parquet.LogicalValues;
import io.bloomfold.cli.internal.formats.parquet.TableColumn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a field of a struct in one.
 *
 * @param parent the struct that has it, if it is not a column
 * @param index its place among the columns, or in that struct
 */
record FieldPath(@Nullable FieldPath parent, int index, TableColumn type) {
  /** On Spark a column's name is this and its place, since the files' own names may repeat. */
  static final String COLUMN = "column";

  static List<FieldPath> of(@Nullable FieldPath parent, List<TableColumn> fields) {
    return IntStream.range(0, fields.size())
        .mapToObj(i -> new FieldPath(parent, i, fields.get(i)))
        .toList();
  }

  /** Returns what a user means by a name. A column wins over a field with the same dotted name. */
  static FieldPath find(InputTable table, List<FieldPath> columns, String wanted)
      throws IOException {
    List<FieldPath> all = new ArrayList<>(columns);
    if (all.stream().noneMatch(column -> Format.isNamed(column.name(), wanted))) {
      for (int i = 0; i < all.size(); i++) {
        FieldPath next = all.get(i);
        all.addAll(next.type.isStruct() ? of(next, next.type.parts()) : List.of());
      }
    }
    return all.get(table.find(wanted, names(all)));
  }

  static List<String> names(List<FieldPath> fields) {
    return fields.stream().map(FieldPath::name).toList();
  }

  /** Returns its name, with dots between the steps to a field. */
  String name() {
    return parent == null ? type.name() : parent.name() + "." + type.name();
  }

  /** Returns the column that it is, or is in. */
  FieldPath column() {
    return parent == null ? this : parent.column();
  }

  /** Returns its value, given that of its column. */
  @Nullable Object valueIn(@Nullable Object column) {
    if (parent == null) {
      return column;
    }
    return parent.valueIn(column) instanceof GenericInternalRow struct
        ? struct.values()[index]
        : null;
  }

  /** Returns its value in the table's rows on Spark. */
  Column value() {
    return value(COLUMN);
  }

  /** Returns its value in rows whose columns' names have another prefix. */
  Column value(String prefix) {
    return parent == null
        ? functions.col(prefix + index)
        : parent.value(prefix).getField(type.name());
  }

  /** Returns the value as a filter or a state takes it, which outlives this table's types. */
  Column toStore(InputTable table) throws IOException {
    if (type.isUuid()) {
      return LogicalValues.uuid(value());
    } else if (!(type.isStruct() ? type.parts() : List.of(type))
        .stream().allMatch(TableColumn::isStorable)) {
      throw table.cannotStore(name(), type);
    }
    return value();
  }
}
