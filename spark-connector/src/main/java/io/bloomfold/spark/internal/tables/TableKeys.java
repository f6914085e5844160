package io.bloomfold.spark.internal.tables;

import io.bloomfold.spark.SparkKeys;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Shim;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;

/** The keys that a user wants a filter of. */
public final class TableKeys {
  private TableKeys() {}

  /**
   * Finds the named columns, or a table's only one.
   *
   * @param integers whether text is to be read as integers
   */
  public static SparkKeys of(SparkSession spark, Table table, List<String> names, boolean integers)
      throws IOException {
    Table.configure(spark, table);
    // A cast of bad text must fail, and not skip the key as null.
    spark.conf().set("spark.sql.ansi.enabled", true);
    Dataset<Row> rows = table.columns(spark);
    List<String> all = List.of(rows.columns());
    if (names.isEmpty() && all.size() != 1) {
      throw new IOException(
          table.name() + " has the columns " + all + "; name the key with --column");
    }
    List<Column> keys = new ArrayList<>();
    for (String name : names.isEmpty() ? all : names) {
      Attribute column = Plans.columns(rows).get(table.find(name, all));
      boolean parse = integers && column.dataType() instanceof StringType;
      keys.add(parse ? Shim.column(column).cast(DataTypes.LongType) : Shim.column(column));
    }
    return SparkKeys.of(rows, keys.toArray(Column[]::new));
  }
}
