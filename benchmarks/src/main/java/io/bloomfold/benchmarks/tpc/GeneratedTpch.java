package io.bloomfold.benchmarks.tpc;

import com.google.common.collect.Iterators;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** A table of TPC-H. What the generator calls a double is a decimal in the specification. */
record GeneratedTpch(String name, double scale) implements GeneratedTable {
  static List<GeneratedTpch> all(double scale) {
    return TpchTable.getTables().stream()
        .map(table -> new GeneratedTpch(table.getTableName(), scale))
        .toList();
  }

  @Override
  public StructType schema() {
    StructType schema = new StructType();
    for (TpchColumn<?> column : TpchTable.getTable(name).getColumns()) {
      schema =
          schema.add(
              column.getColumnName(),
              switch (column.getType().getBase()) {
                case IDENTIFIER -> DataTypes.LongType;
                case INTEGER -> DataTypes.IntegerType;
                case DATE -> DataTypes.DateType;
                case DOUBLE -> DataTypes.createDecimalType(12, 2);
                case VARCHAR -> DataTypes.StringType;
              });
    }
    return schema;
  }

  /** A full file has 20 to 50 MB. */
  @Override
  public int files() {
    return switch (name) {
      case "lineitem" -> (int) Math.ceil(4 * scale);
      case "orders", "partsupp" -> (int) Math.ceil(2 * scale);
      case "customer", "part" -> (int) Math.ceil(scale / 2);
      default -> 1;
    };
  }

  @Override
  public Iterator<InternalRow> rows(int file) {
    return rows(TpchTable.getTable(name), file);
  }

  private <E extends TpchEntity> Iterator<InternalRow> rows(TpchTable<E> table, int file) {
    List<TpchColumn<E>> columns = table.getColumns();
    return Iterators.transform(
        table.createGenerator(scale, file + 1, files()).iterator(),
        entity -> {
          Object[] values = new Object[columns.size()];
          for (int i = 0; i < values.length; i++) {
            values[i] = value(columns.get(i), entity);
          }
          return new GenericInternalRow(values);
        });
  }

  private static <E extends TpchEntity> Object value(TpchColumn<E> column, E entity) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> column.getIdentifier(entity);
      case INTEGER -> column.getInteger(entity);
      case DATE -> column.getDate(entity);
      case DOUBLE -> Decimal.createUnsafe(Math.round(100 * column.getDouble(entity)), 12, 2);
      case VARCHAR -> UTF8String.fromString(column.getString(entity));
    };
  }
}
