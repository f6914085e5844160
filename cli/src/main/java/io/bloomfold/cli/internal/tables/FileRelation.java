package io.bloomfold.cli.internal.tables;

import io.bloomfold.cli.internal.formats.RowReader;
import io.bloomfold.spark.sources.RepeatableRelation;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.TableScan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;

/** Text files as a table that gives the same rows whenever it is read, or fails. */
final class FileRelation extends BaseRelation implements TableScan, RepeatableRelation {
  private final SparkSession spark;
  private final Table table;
  private final StructType schema;
  private final RowReader.Opener opener;

  private FileRelation(
      SparkSession spark, Table table, StructType schema, RowReader.Opener opener) {
    this.spark = spark;
    this.table = table;
    this.schema = schema;
    this.opener = opener;
  }

  static Dataset<Row> read(
      SparkSession spark, Table table, StructType schema, RowReader.Opener opener) {
    return spark.baseRelationToDataFrame(new FileRelation(spark, table, schema, opener));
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
    return table.unpackedBytes();
  }

  @Override
  public boolean needConversion() {
    return false;
  }

  @Override
  @SuppressWarnings("unchecked") // Without needConversion, Spark casts these back to InternalRow.
  public RDD<Row> buildScan() {

    RowReader.Opener open = opener;
    int width = schema.size();
    RDD<?> rows =
        table
            .read(
                spark,
                (splits, conf) -> {
                  SplitRows scan = new SplitRows(splits, conf, open, width);
                  TaskContext.get()
                      .addTaskCompletionListener((TaskCompletionListener) task -> scan.close());
                  return scan;
                })
            .rdd();
    return (RDD<Row>) rows;
  }

  @Override
  public String toString() {
    return "Files(" + sizeInBytes() + " bytes)";
  }
}
