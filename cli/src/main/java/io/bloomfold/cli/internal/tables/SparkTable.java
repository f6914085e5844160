package io.bloomfold.cli.internal.tables;

import io.bloomfold.cli.internal.formats.parquet.LogicalValues;
import io.bloomfold.cli.internal.formats.parquet.TableSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;

/**
 * A table's rows on Spark. A key that is not a column as it stands, such as a field of JSON, is in
 * extra columns at the end.
 *
 * @param rows have columns with distinct names
 * @param key the names of the key's columns
 * @param schema the format's own columns
 */
public record SparkTable(Dataset<Row> rows, List<String> key, TableSchema schema) {
  /**
   * Reads a table for a dedup.
   *
   * @param forState whether the keys will be stored
   */
  public static SparkTable of(SparkSession spark, KeyedTable table, boolean forState)
      throws IOException {
    InputTable.configure(spark, table.files());
    List<String> all = new ArrayList<>();
    List<Column> values = new ArrayList<>();
    for (FieldPath column : table.ownColumns()) {
      values.add(column.value().as(addDistinct(all, column.name())));
    }
    List<String> keyNames = new ArrayList<>();
    for (FieldPath key : table.key()) {
      Column value =
          forState ? key.toStore(table.files()) : LogicalValues.comparable(key.value(), key.type());
      // Spark normalizes what it groups by, so -0.0 would come out as 0.0.
      boolean extra =
          !table.ownColumns().contains(key)
              || !value.equals(key.value())
              || hasFloats(key.type().physicalType());
      if (extra) {
        values.add(value.as(addDistinct(all, key.name())));
      }
      keyNames.add(all.get(extra ? all.size() - 1 : key.index()));
    }
    Dataset<Row> rows = FileRelation.read(spark, table).select(values.toArray(Column[]::new));
    return new SparkTable(rows, keyNames, table.schema());
  }

  public String[] keyNames() {
    return key.toArray(String[]::new);
  }

  /** Returns some of the rows with only the format's own columns. */
  public Dataset<Row> asStored(Dataset<Row> some) {
    return some.drop(
        Arrays.copyOfRange(rows.columns(), schema.columns().size(), rows.columns().length));
  }

  /**
   * Adds a name, and returns it. One that is taken gets spaces, which a state's record of the key's
   * names ignores.
   */
  private static String addDistinct(List<String> names, String wanted) {
    String name = wanted;
    while (names.contains(name)) {
      name += " ";
    }
    names.add(name);
    return name;
  }

  private static boolean hasFloats(DataType type) {
    return type.existsRecursively(part -> part instanceof FloatType || part instanceof DoubleType);
  }
}
