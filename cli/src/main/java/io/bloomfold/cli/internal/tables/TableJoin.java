package io.bloomfold.cli.internal.tables;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.when;

import com.fasterxml.jackson.databind.node.TextNode;
import io.bloomfold.spark.BloomJoin;
import io.bloomfold.spark.JoinOptions;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Shim;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/**
 * A join of two tables by the columns that a user named.
 *
 * @param rows the result, as the left table's format stores it
 */
public record TableJoin(BloomJoin join, Dataset<Row> rows) {
  /** Spark's JSON would cut times to milliseconds. */
  private static final Map<String, String> WHOLE_TIMES =
      Map.of(
          "timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
          "timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS");

  /** One side: its keys to compare, then its columns as the output's format stores them. */
  private record Side(Dataset<Row> rows, List<String> names, List<Integer> keys) {}

  /** Plans the join. A right column that has a left one's name gets {@code _right} added. */
  public static TableJoin plan(
      SparkSession spark, Table left, Table right, List<String> on, String type)
      throws IOException {
    Table.configure(spark, left, right);
    Side one = side(spark, left, on, "left", left.format());
    Side other = side(spark, right, on, "right", left.format());
    List<String> keys = IntStream.range(0, on.size()).mapToObj(i -> "key" + i).toList();
    BloomJoin join = BloomJoin.plan(one.rows, other.rows, keys, type, JoinOptions.defaults());

    List<String> names = new ArrayList<>();
    List<Column> values = new ArrayList<>();
    boolean hasRight = !type.endsWith("semi") && !type.endsWith("anti");
    for (int i = 0; i < one.names.size(); i++) {
      int key = one.keys.indexOf(i);
      Column value = col("left" + i);
      names.add(one.names.get(i));
      values.add(
          key >= 0 && type.matches("(right|full|outer).*")
              ? functions.coalesce(value, col("right" + other.keys.get(key)))
              : value);
    }
    for (int i = 0; hasRight && i < other.names.size(); i++) {
      if (!other.keys.contains(i)) {
        String name = other.names.get(i);
        while (names.stream().anyMatch(name::equalsIgnoreCase)) {
          name += "_right";
        }
        names.add(name);
        values.add(col("right" + i));
      }
    }
    if (left.format() == Format.LINES && names.size() > 1) {
      throw new IOException(
          left.name() + " is read as lines, so the result cannot have more columns");
    }
    Dataset<Row> rows =
        switch (left.format()) {
          case JSONL -> join.result().select(object(names, values));
          case LINES -> join.result().select(line(values.get(0)).as(names.get(0)));
          default ->
              join.result()
                  .select(values.toArray(Column[]::new))
                  .toDF(names.toArray(String[]::new));
        };
    return new TableJoin(join, rows);
  }

  /** A right or full join takes lines from the right side too, where they can be any value. */
  private static Column line(Column value) {
    return refusing(
        value,
        value.isNull().or(value.contains("\n")),
        "a key is empty or has a line break, which a line cannot hold; use another format on the left");
  }

  private static Column refusing(Column value, Column condition, String message) {
    return when(condition, functions.raise_error(lit(message))).otherwise(value);
  }

  private static Side side(
      SparkSession spark, Table table, List<String> on, String prefix, Format output)
      throws IOException {
    Dataset<Row> rows;
    List<String> names;
    List<Attribute> columns;
    List<Column> stored;
    if (table.format() == Format.JSONL) {
      JsonTable json = new JsonTable(spark, table);
      List<String> found = json.allFields();
      names = found.isEmpty() ? on : found;
      boolean raw = output == Format.JSONL;
      rows = json.read(new JsonRows.Fields(names, raw ? names : List.of()));
      columns = Plans.columns(rows).subList(1, 1 + names.size());
      stored =
          Plans.columns(rows).stream().skip(raw ? 1L + names.size() : 1).map(Shim::column).toList();
    } else {
      rows = table.columns(spark);
      names = List.of(rows.columns());
      columns = Plans.columns(rows);
      stored = columns.stream().map(column -> stored(column, output)).toList();
    }
    List<Integer> keys = new ArrayList<>();
    List<Column> all = new ArrayList<>();
    for (String key : on) {
      keys.add(table.find(key, names));
      all.add(Shim.column(columns.get(keys.get(all.size()))).as("key" + all.size()));
    }
    for (int i = 0; i < stored.size(); i++) {
      all.add(stored.get(i).as(prefix + i));
    }
    return new Side(rows.select(all.toArray(Column[]::new)), names, keys);
  }

  /** Returns a typed column as it goes into a format: as it is, as JSON, or as text. */
  private static Column stored(Attribute column, Format output) {
    DataType type = column.dataType();
    Column value = Shim.column(column);
    if (output == Format.JSONL) {
      Column valid =
          type instanceof StringType
              ? refusing(
                  value,
                  not(functions.call_function("is_valid_utf8", value)),
                  "the column "
                      + column.name()
                      + " has text that is not UTF-8, which JSON cannot hold")
              : value;
      // Spark turns only containers into JSON.
      return functions.regexp_extract(
          to_json(functions.array(valid), WHOLE_TIMES), "(?s)^.(.*).$", 1);
    } else if (output == Format.PARQUET || type instanceof StringType) {
      return value;
    }
    boolean nested =
        type instanceof StructType || type instanceof ArrayType || type instanceof MapType;
    return nested ? to_json(value, WHOLE_TIMES) : value.cast(DataTypes.StringType);
  }

  /**
   * Joins values that are JSON into an object. A null one is a field that its line did not have.
   */
  private static Column object(List<String> names, List<Column> values) {
    Column[] fields = new Column[names.size()];
    Arrays.setAll(
        fields, i -> functions.concat(lit(new TextNode(names.get(i)) + ":"), values.get(i)));
    return functions.concat(lit("{"), functions.concat_ws(",", fields), lit("}"));
  }
}
