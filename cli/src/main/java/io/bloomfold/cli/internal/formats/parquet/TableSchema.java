package io.bloomfold.cli.internal.formats.parquet;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * The columns of a table.
 *
 * @param notes what a Parquet footer says of the whole table, such as the index of pandas
 * @param rows how many rows there are, where the files say so
 */
public record TableSchema(List<TableColumn> columns, Map<String, String> notes, OptionalLong rows) {
  public static TableSchema of(List<TableColumn> columns) {
    return new TableSchema(columns, Map.of(), OptionalLong.empty());
  }

  public List<String> names() {
    return columns.stream().map(TableColumn::name).toList();
  }

  /** Refuses a run that saw other rows than the files' footers count. */
  public void requireRows(long seen) throws IOException {
    if (rows.orElse(seen) != seen) {
      throw new IOException(
          "%s rows were read, but the Parquet footers count %s; nothing was written"
              .formatted(seen, rows.getAsLong()));
    }
  }
}
