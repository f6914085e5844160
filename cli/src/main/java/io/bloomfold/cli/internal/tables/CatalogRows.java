package io.bloomfold.cli.internal.tables;

import io.bloomfold.cli.internal.formats.parquet.LogicalValues;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Parquet files as rows for a table of Spark's catalog, with logical values for physical ones. */
public final class CatalogRows {
  private static final String CASE_SENSITIVE = "spark.sql.caseSensitive";

  private CatalogRows() {}

  /** Reads the files as any other input is read, for a table with a schema. */
  public static Dataset<Row> of(SparkSession spark, InputTable table, StructType target)
      throws IOException {
    String caseSensitive = spark.conf().get(CASE_SENSITIVE);
    InputTable.configure(spark, table);
    KeyedTable files = KeyedTable.of(table, List.of(), table.scanOn(spark));
    Dataset<Row> physical = FileRelation.read(spark, files);
    files.schema().requireRows(physical.count());
    Dataset<Row> rows =
        physical.select(
            files.columns().stream()
                .map(column -> value(column, target).as(column.name()))
                .toArray(Column[]::new));
    // The table matches the columns' names by the user's own setting.
    spark.conf().set(CASE_SENSITIVE, caseSensitive);
    return rows;
  }

  /**
   * Returns a column in its own type where Spark has that. Text, such as a partition's, and the
   * text of any other type are read as the type that the table has for the column.
   */
  private static Column value(FieldPath column, StructType target) {
    if (column.type().isKnownToSpark() && !column.type().isText()) {
      return LogicalValues.typed(column.value(), column.type());
    }
    DataType wanted =
        Stream.of(target.fields())
            .filter(field -> field.name().equalsIgnoreCase(column.name()))
            .map(StructField::dataType)
            .findFirst()
            .orElse(DataTypes.StringType);
    Column text = LogicalValues.text(column.value(), column.type(), ZoneOffset.UTC);
    return column.type().parts().isEmpty()
        ? text.cast(wanted)
        : functions.from_json(text, wanted, Map.of("mode", "FAILFAST"));
  }
}
