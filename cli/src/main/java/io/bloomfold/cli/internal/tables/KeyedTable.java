package io.bloomfold.cli.internal.tables;

import io.bloomfold.cli.internal.parquet.Meanings;
import io.bloomfold.cli.internal.parquet.TableSchema;
import io.bloomfold.spark.internal.dedup.Distinct;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Shim;
import io.bloomfold.spark.internal.urls.NormalizeUrl;
import io.bloomfold.spark.internal.urls.UrlNormalizer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows as its format stores them, with the key that a user named. A key that is not a
 * column as it stands, such as a field of JSON, is in extra columns at the end.
 *
 * @param names the key's columns as the files name them
 * @param schema the format's own columns
 * @param footerRows how many rows there are, where the files say so
 */
public record KeyedTable(
    Dataset<Row> rows,
    List<Attribute> key,
    List<String> names,
    TableSchema schema,
    OptionalLong footerRows) {
  /** The result of a dedup with no state. */
  public record Deduplicated(Distinct<Row> distinct, Dataset<Row> rows, long unparsedUrls) {}

  /**
   * Finds the named columns. With none, the key is the whole row, or the whole line.
   *
   * @param forState whether the keys will be stored
   */
  public static KeyedTable of(SparkSession spark, Table table, List<String> names, boolean forState)
      throws IOException {
    Table.configure(spark, table);
    if (table.format() == Format.JSONL && !names.isEmpty()) {
      JsonTable json = new JsonTable(spark, table);
      List<String> fields = json.find(names);
      Dataset<Row> rows = json.read(new JsonRows.Fields(fields, List.of()));
      return new KeyedTable(
          rows,
          Plans.columns(rows).subList(1, rows.columns().length),
          fields,
          TableSchema.ofText(List.of(rows.columns()[0])),
          OptionalLong.empty());
    }
    TypedRows typed = TypedRows.of(spark, table);
    List<TypedRows.Key> keys = names.isEmpty() ? typed.columns() : new ArrayList<>();
    for (String name : names) {
      keys.add(typed.find(name));
    }
    List<Column> all = new ArrayList<>(typed.columns().stream().map(TypedRows.Key::value).toList());
    List<Integer> places = new ArrayList<>();
    for (TypedRows.Key key : keys) {
      Column value = forState ? key.toStore(table) : Meanings.comparable(key.value(), key.type());
      // Spark writes what it groups by in one spelling, so -0.0 would come out as 0.0.
      if (key.isNested() || !value.equals(key.value()) || hasFloats(key.type().carrier())) {
        places.add(all.size());
        all.add(value.as("bloomfold_key" + all.size()));
      } else {
        places.add(key.index());
      }
    }
    Dataset<Row> rows = typed.rows().select(all.toArray(Column[]::new));
    return new KeyedTable(
        rows,
        places.stream().map(Plans.columns(rows)::get).toList(),
        keys.stream().map(TypedRows.Key::name).toList(),
        typed.schema(),
        typed.footerRows());
  }

  /** Refuses a run that saw other rows than the files' footers count. */
  public void requireRows(long seen) throws IOException {
    if (footerRows.orElse(seen) != seen) {
      throw new IOException(
          "%s rows were read, but the Parquet footers count %s; nothing was written"
              .formatted(seen, footerRows.getAsLong()));
    }
  }

  /** Refuses a key that cannot be a URL. */
  public void requireUrls() throws IOException {
    if (key.size() != 1 || !(key.get(0).dataType() instanceof StringType)) {
      throw new IOException("--normalize needs one column of text; name it with --column");
    }
  }

  /** Plans a dedup that keeps every row whose key is null or empty, and runs its first pass. */
  public Deduplicated distinct(@Nullable UrlNormalizer rules) {
    LongAccumulator unparsed = rows.sparkSession().sparkContext().longAccumulator();
    Dataset<Row> keyed = rows;
    List<String> compared = key.stream().map(Attribute::name).toList();
    if (rules != null) {
      compared = List.of("bloomfold_normal_url");
      Column normal = NormalizeUrl.of(Shim.column(key.get(0)), rules, unparsed).as(compared.get(0));
      keyed = Plans.withLastColumn(rows, normal);
    }
    Column keyless = Plans.all(key.stream().map(KeyedTable::isEmpty).toList());
    Distinct<Row> distinct = Distinct.ofTable(keyed, compared, keyless);
    // So far each URL has been normalized once.
    return new Deduplicated(distinct, withoutExtras(distinct.rows()), unparsed.sum());
  }

  /** Returns the rows with the key's columns, and no others, under the key's {@link #names}. */
  public Dataset<Row> withKeyNames() {
    List<Attribute> columns = Plans.columns(rows);
    String[] all = rows.columns();
    for (int i = 0; i < all.length; i++) {
      int place = key.indexOf(columns.get(i));
      all[i] = place >= 0 ? names.get(place) : names.contains(all[i]) ? "bloomfold_" + i : all[i];
    }
    return rows.toDF(all);
  }

  /** Drops the columns that are not the format's own. */
  public Dataset<Row> withoutExtras(Dataset<Row> result) {
    return result.select(
        Plans.columns(result).stream()
            .limit(schema.columns().size())
            .map(Shim::column)
            .toArray(Column[]::new));
  }

  private static boolean hasFloats(DataType type) {
    return type.existsRecursively(part -> part instanceof FloatType || part instanceof DoubleType);
  }

  private static Column isEmpty(Attribute column) {
    Column value = Shim.column(column);
    boolean hasLength =
        column.dataType() instanceof StringType || column.dataType() instanceof BinaryType;
    return hasLength
        ? value.isNull().or(org.apache.spark.sql.functions.octet_length(value).equalTo(0))
        : value.isNull();
  }
}
