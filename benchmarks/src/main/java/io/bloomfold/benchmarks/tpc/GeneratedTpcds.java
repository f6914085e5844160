package io.bloomfold.benchmarks.tpc;

import com.google.common.collect.Iterators;
import io.trino.tpcds.Results;
import io.trino.tpcds.Scaling;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** A table of TPC-DS. Identifiers are ints, as in Spark's own tests, and strings are not padded. */
record GeneratedTpcds(Table table, double scale) implements GeneratedTable {
  static List<GeneratedTpcds> all(double scale) {
    return Table.getBaseTables().stream()
        .filter(table -> table != Table.DBGEN_VERSION)
        .map(table -> new GeneratedTpcds(table, scale))
        .toList();
  }

  @Override
  public String name() {
    return table.getName();
  }

  @Override
  public StructType schema() {
    StructType schema = new StructType();
    for (Column column : table.getColumns()) {
      ColumnType type = column.getType();
      schema =
          schema.add(
              // Spark's text of q30 uses this column's older name.
              column.getName().replace("c_last_review_date_sk", "c_last_review_date"),
              switch (type.getBase()) {
                case IDENTIFIER, INTEGER -> DataTypes.IntegerType;
                case DATE -> DataTypes.DateType;
                case DECIMAL ->
                    DataTypes.createDecimalType(
                        type.getPrecision().orElseThrow(), type.getScale().orElseThrow());
                case CHAR, VARCHAR, TIME -> DataTypes.StringType;
              });
    }
    return schema;
  }

  /** In a table that keeps history a row depends on the one before, so it cannot be split. */
  @Override
  public int files() {
    double perFile = table.hasChild() || table.isChild() ? 60_000 : 2_000_000;
    return table.keepsHistory() ? 1 : (int) Math.ceil(count() / perFile);
  }

  /** For sales and returns this counts orders, each of which has about ten rows of sales. */
  private long count() {
    return new Scaling(scale).getRowCount(table);
  }

  @Override
  public Iterator<InternalRow> rows(int file) {
    Session session = Session.getDefaultSession().withScale(scale).withTable(table);
    long first = count() * file / files() + 1;
    long last = count() * (file + 1) / files();
    return Iterators.transform(
        Results.constructResults(table, first, last, session).iterator(),
        rowAndChildren -> row(rowAndChildren.get(0)));
  }

  private InternalRow row(List<String> texts) {
    Column[] columns = table.getColumns();
    Object[] values = new Object[columns.length];
    for (int i = 0; i < values.length; i++) {
      if (texts.get(i) != null) {
        values[i] = value(columns[i].getType(), texts.get(i));
      }
    }
    return new GenericInternalRow(values);
  }

  private static Object value(ColumnType type, String text) {
    return switch (type.getBase()) {
      case IDENTIFIER, INTEGER -> Integer.parseInt(text);
      case DATE -> (int) LocalDate.parse(text).toEpochDay();
      case DECIMAL ->
          Decimal.apply(
              new BigDecimal(text),
              type.getPrecision().orElseThrow(),
              type.getScale().orElseThrow());
      case CHAR, VARCHAR, TIME -> UTF8String.fromString(text);
    };
  }
}
