package io.bloomfold.cli.internal.tables;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.when;

import com.fasterxml.jackson.databind.node.TextNode;
import io.bloomfold.cli.internal.formats.Format;
import io.bloomfold.cli.internal.formats.JsonRows;
import io.bloomfold.cli.internal.formats.parquet.KeyPair;
import io.bloomfold.cli.internal.formats.parquet.LogicalValues;
import io.bloomfold.cli.internal.formats.parquet.TableColumn;
import io.bloomfold.cli.internal.formats.parquet.TableSchema;
import io.bloomfold.spark.BloomJoin;
import io.bloomfold.spark.JoinOptions;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/**
 * A join of two tables by the columns that a user named.
 *
 * @param rows the result, as the left table's format stores it
 */
public record TableJoin(BloomJoin join, Dataset<Row> rows, TableSchema schema) {
  /**
   * One side of the join.
   *
   * @param prefix starts the names that its columns have in the join
   * @param values the columns to write
   * @param writtenKeys the table's keys, to write where a row has no left side
   * @param isJson whether what is to be written is JSON already
   */
  private record Side(
      String prefix,
      KeyedTable table,
      List<FieldPath> values,
      List<FieldPath> writtenKeys,
      boolean isJson) {
    static Side of(
        SparkSession spark, InputTable files, List<String> on, String prefix, Format output)
        throws IOException {
      if (files.format() == Format.JSONL) {
        return ofJson(
            new JsonFields(files, files.scanOn(spark)), on, prefix, output == Format.JSONL);
      }
      KeyedTable table = KeyedTable.of(files, on, files.scanOn(spark));
      return new Side(prefix, table, table.ownColumns(), table.key(), false);
    }

    /** The rows have a line, then each field as text, and then, if asked for, each as JSON. */
    private static Side ofJson(JsonFields json, List<String> on, String prefix, boolean raw)
        throws IOException {
      List<String> found = json.all(List.of());
      List<String> names = found.isEmpty() ? on : found;
      List<String> nested =
          json.find(
              on.stream()
                  .filter(name -> names.stream().noneMatch(top -> Format.isNamed(top, name)))
                  .toList());
      List<String> fields = Stream.concat(names.stream(), nested.stream()).toList();
      List<String> keys = new ArrayList<>();
      for (String name : on) {
        keys.add(fields.get(json.table().find(name, fields)));
      }
      KeyedTable table =
          KeyedTable.ofJson(
              json.table(), new JsonRows.Fields(fields, raw ? fields : List.of(), nested, keys));
      int offset = raw ? fields.size() : 0;
      List<FieldPath> values = table.columns().subList(1 + offset, 1 + offset + names.size());
      List<FieldPath> written =
          table.key().stream().map(key -> table.columns().get(key.index() + offset)).toList();
      return new Side(prefix, table, values, written, raw);
    }

    /** Returns the keys to compare, a mark that an outer join makes null, and the values. */
    Dataset<Row> rows(SparkSession spark, Stream<Column> compared) {
      List<Column> all = new ArrayList<>();
      compared.forEachOrdered(key -> all.add(key.as("key" + all.size())));
      all.add(lit(true).as(prefix));
      Stream.concat(values.stream(), writtenKeys.stream().map(FieldPath::column))
          .distinct()
          .forEachOrdered(column -> all.add(column.value().as(prefix + column.index())));
      return FileRelation.read(spark, table).select(all.toArray(Column[]::new));
    }

    /** Returns a joined value as it goes into a format: as it is, as JSON, or as text. */
    Column stored(FieldPath field, Format output, ZoneId zone) {
      Column value = field.value(prefix);
      TableColumn type = field.type();
      if (output == Format.PARQUET || isJson) {
        return value;
      } else if (output != Format.JSONL) {
        return LogicalValues.text(value, type, zone);
      }
      Column valid =
          type.isText()
              ? refusing(
                  value,
                  not(functions.call_function("is_valid_utf8", value)),
                  "the column "
                      + type.name()
                      + " has text that is not UTF-8, which JSON cannot hold")
              : value;
      return when(col(prefix), LogicalValues.json(valid, type, zone));
    }
  }

  /** Plans the join. A right column that has a left one's name gets {@code _right} added. */
  public static TableJoin plan(
      SparkSession spark, InputTable left, InputTable right, List<String> on, String type)
      throws IOException {
    InputTable.configure(spark, left, right);
    ZoneId zone = ZoneId.of(spark.conf().get("spark.sql.session.timeZone"), ZoneId.SHORT_IDS);
    Format output = left.format();
    Side one = Side.of(spark, left, on, "left", output);
    Side other = Side.of(spark, right, on, "right", output);
    List<KeyPair> pairs = new ArrayList<>();
    List<List<Column>> compared = new ArrayList<>();
    for (int i = 0; i < on.size(); i++) {
      FieldPath ours = one.table.key().get(i);
      FieldPath theirs = other.table.key().get(i);
      pairs.add(new KeyPair(on.get(i), ours.type(), theirs.type(), zone));
      pairs.get(i).requireComparable();
      compared.add(pairs.get(i).compared(ours.value(), theirs.value()));
    }
    BloomJoin join =
        BloomJoin.plan(
            one.rows(spark, compared.stream().map(both -> both.get(0))),
            other.rows(spark, compared.stream().map(both -> both.get(1))),
            IntStream.range(0, on.size()).mapToObj(i -> "key" + i).toList(),
            type,
            JoinOptions.defaults());

    List<TableColumn> columns = new ArrayList<>();
    List<Column> values = new ArrayList<>();
    boolean mayLackLeft = type.matches("(right|full|outer).*");
    for (FieldPath column : one.values) {
      int key = one.writtenKeys.indexOf(column);
      Column value = one.stored(column, output, zone);
      TableColumn stored = column.type();
      if (key >= 0 && mayLackLeft) {
        Column theirs = other.stored(other.writtenKeys.get(key), output, zone);
        if (output == Format.PARQUET) {
          stored = pairs.get(key).shared();
          value = pairs.get(key).either(value, theirs);
        } else {
          value = functions.coalesce(value, theirs);
        }
      }
      columns.add(mayLackLeft ? stored.optional() : stored);
      values.add(value);
    }
    boolean hasRight = !type.endsWith("semi") && !type.endsWith("anti");
    for (FieldPath column : hasRight ? other.values : List.<FieldPath>of()) {
      int key = other.writtenKeys.indexOf(column);
      if (key < 0 || !one.values.contains(one.writtenKeys.get(key))) {
        String name = column.name();
        while (columns.stream().map(TableColumn::name).anyMatch(name::equalsIgnoreCase)) {
          name += "_right";
        }
        TableColumn stored = column.type().named(name);
        columns.add(type.matches("inner|right.*") ? stored : stored.optional());
        values.add(other.stored(column, output, zone));
      }
    }
    TableSchema schema = new TableSchema(columns, one.table.schema().notes(), OptionalLong.empty());
    return new TableJoin(join, select(join.result(), left, schema.names(), values), schema);
  }

  private static Dataset<Row> select(
      Dataset<Row> joined, InputTable left, List<String> names, List<Column> values)
      throws IOException {
    if (left.format() == Format.LINES && names.size() > 1) {
      throw new IOException(
          left.name() + " is read as lines, so the result cannot have more columns");
    }
    return switch (left.format()) {
      case JSONL -> joined.select(object(names, values));
      case LINES -> joined.select(line(values.get(0)));
      case CSV, TSV, PARQUET -> joined.select(values.toArray(Column[]::new));
    };
  }

  /** A right or full join takes lines from the right side too, where they can be any value. */
  private static Column line(Column value) {
    return refusing(
        value,
        value.isNull().or(value.contains("\n")),
        "a key is empty or has a line break, which a line cannot hold; use another format on the"
            + " left");
  }

  private static Column refusing(Column value, Column condition, String message) {
    return when(condition, functions.raise_error(lit(message))).otherwise(value);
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
