package io.bloomfold.cli.internal.tables;

import io.bloomfold.cli.internal.formats.Format;
import io.bloomfold.cli.internal.formats.JsonRows;
import io.bloomfold.spark.SparkKeys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;

/** The keys that a user wants a filter of. */
public final class TableKeys {
  private TableKeys() {}

  /**
   * Finds the named columns, or a table's only one.
   *
   * @param integers whether text is to be read as integers
   */
  public static SparkKeys of(
      SparkSession spark, InputTable files, List<String> names, boolean integers)
      throws IOException {
    InputTable.configure(spark, files);
    boolean json = files.format() == Format.JSONL;
    KeyedTable table =
        json ? ofJson(spark, files, names) : KeyedTable.of(files, names, files.scanOn(spark));
    if (names.isEmpty() && table.key().size() > 1) {
      throw new IOException(
          "%s has the columns %s; name the key with --column"
              .formatted(files.name(), FieldPath.names(table.key())));
    }
    Dataset<Row> rows = FileRelation.read(spark, table);
    List<Column> keys = new ArrayList<>();
    for (FieldPath key : table.key()) {
      boolean parse = integers ? key.type().isText() : json && startsWithInteger(rows, table, key);
      keys.add(parse ? key.value().cast(DataTypes.LongType) : key.toStore(files));
    }
    return SparkKeys.of(rows, keys.toArray(Column[]::new));
  }

  /** Gives each field of the key as text, and then each as JSON. */
  private static KeyedTable ofJson(SparkSession spark, InputTable files, List<String> names)
      throws IOException {
    JsonFields json = new JsonFields(files, files.scanOn(spark));
    List<String> found = names.isEmpty() ? json.all(names) : json.find(names);
    List<String> fields = found.isEmpty() ? List.of("line") : found;
    return KeyedTable.ofJson(files, new JsonRows.Fields(fields, fields));
  }

  /** A field whose first value is an integer holds integers. */
  private static boolean startsWithInteger(Dataset<Row> rows, KeyedTable json, FieldPath key) {
    Column raw = json.columns().get(key.index() + json.key().size()).value();
    return rows.where(key.value().isNotNull()).select(raw).takeAsList(1).stream()
        .anyMatch(row -> row.getString(0).matches("-?\\d+"));
  }
}
