package io.bloomfold.cli.internal.tables;

import io.bloomfold.spark.internal.dedup.Distinct;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Shim;
import io.bloomfold.spark.internal.urls.NormalizeUrl;
import io.bloomfold.spark.internal.urls.UrlNormalizer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows as its format stores them, with the key that a user named. For JSON Lines the
 * key's fields are extra columns after the line.
 *
 * @param names the key's columns as the files name them
 * @param stored how many of the columns are the format's own
 */
public record KeyedTable(Dataset<Row> rows, List<Attribute> key, List<String> names, int stored) {
  /** The result of a dedup with no state. */
  public record Deduplicated(Distinct<Row> distinct, Dataset<Row> rows, long unparsedUrls) {}

  /** Finds the named columns. With none, the key is the whole row, or the whole line. */
  public static KeyedTable of(SparkSession spark, Table table, List<String> names)
      throws IOException {
    Table.configure(spark, table);
    if (table.format() == Format.JSONL && !names.isEmpty()) {
      JsonTable json = new JsonTable(spark, table);
      List<String> fields = json.find(names);
      Dataset<Row> rows = json.read(new JsonRows.Fields(fields, List.of()));
      return new KeyedTable(rows, Plans.columns(rows).subList(1, rows.columns().length), fields, 1);
    }
    Dataset<Row> rows = table.columns(spark);
    List<Attribute> key = new ArrayList<>(names.isEmpty() ? Plans.columns(rows) : List.of());
    for (String name : names) {
      key.add(Plans.columns(rows).get(table.find(name, List.of(rows.columns()))));
    }
    return new KeyedTable(
        rows, key, key.stream().map(Attribute::name).toList(), rows.columns().length);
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
    Column keyless = key.stream().map(KeyedTable::isEmpty).reduce(Column::and).orElseThrow();
    Distinct<Row> distinct = Distinct.ofTable(keyed, compared, keyless);
    // So far each URL has been normalized once.
    return new Deduplicated(distinct, withoutExtras(distinct.rows()), unparsed.sum());
  }

  /** Drops the columns that are not the format's own. */
  public Dataset<Row> withoutExtras(Dataset<Row> result) {
    return result.select(
        Plans.columns(result).stream().limit(stored).map(Shim::column).toArray(Column[]::new));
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
