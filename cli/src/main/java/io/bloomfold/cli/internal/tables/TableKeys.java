package io.bloomfold.cli.internal.tables;

import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.raise_error;
import static org.apache.spark.sql.functions.when;

import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.cli.internal.formats.Format;
import io.bloomfold.cli.internal.formats.JsonRows;
import io.bloomfold.internal.Access;
import io.bloomfold.spark.BroadcastFilter;
import io.bloomfold.spark.SparkFilters;
import io.bloomfold.spark.SparkKeys;
import io.bloomfold.spark.UrlRules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** A table's rows on Spark, with the key that a filter takes. */
public record TableKeys(KeyedTable table, Dataset<Row> rows, List<Column> key) {
  public static final String TOO_FEW_COLUMNS =
      "the filter's key has %s columns, so fewer would never match; name them all with --column";

  /**
   * Finds the named columns, or a table's only one.
   *
   * @param held the type of the filter's keys, which says which text is read as integers
   * @param integers whether all text is
   */
  public static TableKeys of(
      SparkSession spark,
      InputTable files,
      List<String> names,
      KeyType held,
      boolean integers,
      @Nullable UrlRules rules)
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
    if (rules != null) {
      table.requireUrls(true);
      if (integers || held == KeyType.INTEGER) {
        throw new IOException("--normalize is for URLs, but the filter's keys are integers");
      }
    }
    Dataset<Row> rows = FileRelation.read(spark, table);
    List<KeyType> fields = Access.get().fieldsOf(held);
    requireLike(fields, table);
    List<Column> keys = new ArrayList<>();
    for (FieldPath key : table.key()) {
      boolean parse =
          integers
              || (keys.size() < fields.size()
                  ? fields.get(keys.size()) == KeyType.INTEGER
                  : (json && rules == null && startsWithInteger(rows, table, key)));
      Column value = parse && key.type().isText() ? asInteger(key) : key.toStore(files);
      keys.add(rules == null ? value : rules.normalize(value));
    }
    return new TableKeys(table, rows, keys);
  }

  /** Names the usual mistakes in the command's words. The connector refuses any other. */
  private static void requireLike(List<KeyType> fields, KeyedTable table) throws IOException {
    List<FieldPath> key = table.key();
    if (fields.size() > key.size() && !key.get(0).type().isStruct()) {
      throw new IOException(TOO_FEW_COLUMNS.formatted(fields.size()));
    }
    for (int i = 0; i < Math.min(fields.size(), key.size()); i++) {
      if (fields.get(i) == KeyType.BYTES && key.get(i).type().isInteger()) {
        throw new IOException(
            "the filter holds text, so the integers of the column \"%s\" would never match; build it with --integers"
                .formatted(key.get(i).name()));
      }
    }
  }

  private static Column asInteger(FieldPath key) {
    Column number = key.value().try_cast(DataTypes.LongType);
    String refusal =
        "the keys are 64-bit integers, but the column \"%s\" has the text: ".formatted(key.name());
    return when(
            number.isNull().and(key.value().isNotNull()),
            raise_error(concat(lit(refusal), key.value())))
        .otherwise(number);
  }

  public InputTable files() {
    return table.files();
  }

  public SparkKeys keys() {
    return SparkKeys.of(rows, key.toArray(Column[]::new));
  }

  /**
   * Writes the rows whose key a filter may contain, or else the others, and returns their number.
   */
  public long write(Filter filter, boolean contained, Path draft, boolean printed)
      throws IOException {
    try (BroadcastFilter probe = SparkFilters.broadcast(rows.sparkSession(), filter)) {
      Dataset<Row> chosen =
          rows.where(probe.mightContain(key.toArray(Column[]::new)).equalTo(contained))
              .select(table.ownColumns().stream().map(FieldPath::value).toArray(Column[]::new));
      return PartFiles.write(chosen, table.schema(), draft, printed, files());
    }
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
