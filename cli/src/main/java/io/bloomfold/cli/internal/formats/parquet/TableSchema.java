package io.bloomfold.cli.internal.formats.parquet;

import java.util.List;
import java.util.Map;

/**
 * The columns of a table.
 *
 * @param notes what a Parquet footer says of the whole table, such as the index of pandas
 */
public record TableSchema(List<TableColumn> columns, Map<String, String> notes) {
  public static TableSchema ofText(List<String> names) {
    return new TableSchema(names.stream().map(TableColumn::text).toList(), Map.of());
  }

  public List<String> names() {
    return columns.stream().map(TableColumn::name).toList();
  }
}
