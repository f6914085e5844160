package io.bloomfold.cli.internal.tables;

import io.bloomfold.cli.internal.formats.Format;
import io.bloomfold.cli.internal.formats.RowReader;
import io.bloomfold.spark.sources.RepeatableRelation;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.PrunedScan;
import org.apache.spark.sql.sources.TableScan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.TaskCompletionListener;

/** Files as a table that gives the same rows whenever it is read, or fails. */
class FileRelation extends BaseRelation implements RepeatableRelation, TableScan {
  private final SparkSession spark;
  private final KeyedTable table;
  private final StructType schema;
  private final CollectionAccumulator<String> warnings;

  /** Files that can give just the columns that a query needs. Spark prefers this scan. */
  private static final class Pruned extends FileRelation implements PrunedScan {
    Pruned(SparkSession spark, KeyedTable table) {
      super(spark, table);
    }

    @Override
    public RDD<Row> buildScan(String[] names) {
      return scan(names);
    }
  }

  private FileRelation(SparkSession spark, KeyedTable table) {
    this.spark = spark;
    this.table = table;
    this.warnings = TaskWarnings.to(table.files().warnings(), spark);
    boolean nullable = table.files().format() != Format.LINES;
    StructType all = new StructType();
    for (FieldPath column : table.columns()) {
      all = all.add(FieldPath.COLUMN + column.index(), column.type().physicalType(), nullable);
    }
    this.schema = all;
  }

  /** Returns a table's rows as physical values, which {@link FieldPath#value} finds. */
  static Dataset<Row> read(SparkSession spark, KeyedTable table) {
    return spark.baseRelationToDataFrame(
        table.readsColumns() ? new Pruned(spark, table) : new FileRelation(spark, table));
  }

  @Override
  public SQLContext sqlContext() {
    return spark.sqlContext();
  }

  @Override
  public StructType schema() {
    return schema;
  }

  @Override
  public long sizeInBytes() {
    return table.files().unpackedBytes();
  }

  @Override
  public boolean needConversion() {
    return false;
  }

  @Override
  public RDD<Row> buildScan() {
    return scan(schema.fieldNames());
  }

  @SuppressWarnings("unchecked") // Without needConversion, Spark casts these back to InternalRow.
  RDD<Row> scan(String[] names) {
    List<String> columns =
        Stream.of(names).map(name -> table.columns().get(schema.fieldIndex(name)).name()).toList();
    RowReader.Opener opener = table.openers().apply(columns);
    CollectionAccumulator<String> odd = warnings;
    InputTable.Task<InternalRow> task =
        (splits, conf) -> {
          SplitRows rows = new SplitRows(splits, conf, opener, names.length, odd::add, () -> false);
          TaskContext.get().addTaskCompletionListener((TaskCompletionListener) end -> rows.close());
          return rows;
        };
    return (RDD<Row>) (RDD<?>) table.files().read(spark, task).rdd();
  }

  @Override
  public String toString() {
    return "Files(" + sizeInBytes() + " bytes)";
  }
}
