package io.bloomfold.cli.internal.tables;

import io.bloomfold.cli.internal.formats.RowReader;
import io.bloomfold.hadoop.internal.files.Compression;
import io.bloomfold.hadoop.internal.files.LineSplit;
import io.bloomfold.spark.sources.RepeatableRelation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.TableScan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Text files as a table that gives the same rows whenever it is read, or fails. */
final class FileRelation extends BaseRelation implements TableScan, RepeatableRelation {
  /** What a compressed file is taken to unpack to, when Spark asks whether to broadcast it. */
  private static final int COMPRESSION_RATIO = 8;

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
    return table.input().files().stream()
        .mapToLong(
            file ->
                file.getLen()
                    * (Compression.isCompressed(file.getPath().getName()) ? COMPRESSION_RATIO : 1))
        .sum();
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
    RDD<?> rows = table.read(spark, (splits, conf) -> new Scan(splits, conf, open, width)).rdd();
    return (RDD<Row>) rows;
  }

  @Override
  public String toString() {
    return "Files(" + sizeInBytes() + " bytes)";
  }

  /** One task's rows. Each points into a reader's buffer; Spark copies those that it keeps. */
  private static final class Scan implements Iterator<InternalRow> {
    private final Iterator<LineSplit> splits;
    private final Configuration conf;
    private final RowReader.Opener opener;
    private final GenericInternalRow row;
    private @Nullable LineSplit split;
    private @Nullable RowReader reader;
    private boolean ready;

    Scan(List<LineSplit> splits, Configuration conf, RowReader.Opener opener, int width) {
      this.splits = splits.iterator();
      this.conf = conf;
      this.opener = opener;
      this.row = new GenericInternalRow(width);
      TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> closeReader());
    }

    @Override
    public boolean hasNext() {
      try {
        ready = ready || advance();
        return ready;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public InternalRow next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      ready = false;
      return row;
    }

    private boolean advance() throws IOException {
      while (reader == null || !reader.read(row)) {
        closeReader();
        if (split != null) {
          split.requireUnchanged(conf);
          split = null;
        }
        if (!splits.hasNext()) {
          return false;
        }
        split = splits.next();
        reader = opener.open(split, conf);
      }
      return true;
    }

    private void closeReader() {
      try {
        if (reader != null) {
          reader.close();
          reader = null;
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
