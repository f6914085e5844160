package io.bloomfold.cli.internal.tables;

import io.bloomfold.cli.internal.formats.CsvRows;
import io.bloomfold.cli.internal.formats.Dialect;
import io.bloomfold.cli.internal.formats.Format;
import io.bloomfold.cli.internal.formats.JsonRows;
import io.bloomfold.cli.internal.formats.LineRows;
import io.bloomfold.cli.internal.formats.RowReader;
import io.bloomfold.cli.internal.formats.parquet.ParquetFiles;
import io.bloomfold.cli.internal.formats.parquet.TableColumn;
import io.bloomfold.cli.internal.formats.parquet.TableSchema;
import io.bloomfold.hadoop.internal.files.LineSplit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;

/**
 * A table whose header or footers have been read, with the key that a user named. Spark and this
 * JVM alone both read it through this, so they agree on its columns and its key.
 *
 * @param schema the format's own columns, in which a line of JSON is one string
 * @param columns what a reader gives: those, and then any that only hold a key or a field of JSON
 * @param openers gives what reads the named columns, or all columns unless {@link #readsColumns}
 */
public record KeyedTable(
    InputTable files,
    TableSchema schema,
    List<FieldPath> columns,
    List<FieldPath> key,
    Function<List<String>, RowReader.Opener> openers) {
  private static final TableSchema LINE = TableSchema.of(List.of(TableColumn.text("line")));

  /** Finds the named columns. With none, the key is the whole row, or the whole line. */
  public static KeyedTable of(InputTable files, List<String> names, InputTable.Scanner scanner)
      throws IOException {
    return switch (files.format()) {
      case LINES ->
          find(files, LINE, names, all -> (split, conf, warnings) -> LineRows.open(split, conf));
      case JSONL ->
          ofJson(files, new JsonRows.Fields(new JsonFields(files, scanner).find(names), List.of()));
      case CSV, TSV -> ofCsv(files, names);
      case PARQUET -> {
        ParquetFiles parquet = new ParquetFiles(files.input(), files.name());
        yield find(files, parquet.schema(), names, parquet::opener);
      }
    };
  }

  /** Gives each line, and then some of its fields. With no key among them, the line is the key. */
  static KeyedTable ofJson(InputTable files, JsonRows.Fields fields) {
    List<FieldPath> columns =
        FieldPath.of(
            null,
            Stream.of(LINE.names(), fields.texts(), fields.raws())
                .flatMap(List::stream)
                .map(TableColumn::text)
                .toList());
    List<FieldPath> key =
        fields.keys().stream().map(name -> columns.get(1 + fields.texts().indexOf(name))).toList();
    return new KeyedTable(
        files,
        LINE,
        columns,
        key.isEmpty() ? columns : key,
        all -> (split, conf, warnings) -> new JsonRows(split, conf, fields, name -> {}));
  }

  /** All files must have the header of the first that has one. */
  private static KeyedTable ofCsv(InputTable files, List<String> names) throws IOException {
    Dialect dialect = files.dialect();
    for (FileStatus file : files.input().files()) {
      LineSplit whole = LineSplit.of(file, 0, file.getLen());
      try (CsvRows rows = CsvRows.open(whole, files.input().conf(), dialect, files.warnings())) {
        rows.checkHeader();
        List<String> header = rows.columns();
        if (!header.isEmpty()) {
          RowReader.Opener opener =
              (split, conf, warnings) ->
                  CsvRows.open(split, conf, dialect, warnings).like(header, whole.name());
          List<TableColumn> columns = rows.rawNames().stream().map(TableColumn::ofCsv).toList();
          return find(files, TableSchema.of(columns), names, all -> opener);
        }
      }
    }
    // Files without a header have no rows, so any key will do.
    List<String> any = names.isEmpty() ? LINE.names() : names;
    List<FieldPath> key = FieldPath.of(null, any.stream().map(TableColumn::text).toList());
    RowReader.Opener empty =
        (split, conf, warnings) -> CsvRows.open(split, conf, dialect, warnings);
    return new KeyedTable(files, TableSchema.of(List.of()), key, key, all -> empty);
  }

  private static KeyedTable find(
      InputTable files,
      TableSchema schema,
      List<String> names,
      Function<List<String>, RowReader.Opener> openers)
      throws IOException {
    List<FieldPath> columns = FieldPath.of(null, schema.columns());
    List<FieldPath> key = new ArrayList<>();
    for (String name : names) {
      key.add(FieldPath.find(files, columns, name));
    }
    return new KeyedTable(files, schema, columns, names.isEmpty() ? columns : key, openers);
  }

  /** Returns whether a table is of delimited files that are all empty. */
  public static boolean lacksHeader(InputTable files) throws IOException {
    return files.format().isDelimited() && ofCsv(files, List.of()).ownColumns().isEmpty();
  }

  /** Returns whether the files can give just the columns that a read needs. */
  boolean readsColumns() {
    return files.format() == Format.PARQUET;
  }

  List<FieldPath> ownColumns() {
    return columns.subList(0, schema.columns().size());
  }

  /** Refuses a key that cannot be a URL. A state takes a UUID as its text. */
  public void requireUrls(boolean forState) throws IOException {
    if (key.size() != 1
        || !(key.get(0).type().isText() || (forState && key.get(0).type().isUuid()))) {
      throw new IOException("--normalize needs one column of text; name it with --column");
    }
  }
}
