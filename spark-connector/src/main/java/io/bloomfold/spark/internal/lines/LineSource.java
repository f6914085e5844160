package io.bloomfold.spark.internal.lines;

import io.bloomfold.hadoop.internal.files.LineSplit;
import io.bloomfold.internal.lines.LineReader;
import io.bloomfold.spark.internal.shim.Shim;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Line files as a dataset, under the rules of {@link LineReader}. Spark's text source has other
 * rules: it breaks lines at a lone CR, skips files by name and takes UTF-16 without a word.
 */
final class LineSource implements Iterator<InternalRow> {
  static final String COLUMN = "line";

  private final Iterator<LineSplit> splits;
  private final Configuration conf;

  private final GenericInternalRow row = new GenericInternalRow(1);
  private @Nullable LineSplit split;
  private @Nullable LineReader reader;
  private boolean ready;

  private LineSource(List<LineSplit> splits, Configuration conf) {
    this.splits = splits.iterator();
    this.conf = conf;

    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> closeReader());
  }

  /** Returns a dataset that gives the same rows whenever it is read, or fails. */
  static Dataset<Row> read(
      SparkSession spark, List<List<LineSplit>> tasks, Broadcast<SerializableConfiguration> conf) {
    JavaRDD<InternalRow> rows =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(tasks, Math.max(1, tasks.size()))
            .flatMap(splits -> new LineSource(splits, conf.value().value()));
    return Shim.dataFrame(
        spark, rows.rdd(), new StructType().add(COLUMN, DataTypes.StringType, false));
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

  /** Returns a row that points into the reader's buffer. Spark copies the rows that it keeps. */
  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    ready = false;
    return row;
  }

  private boolean advance() throws IOException {
    while (reader == null || !reader.next()) {
      closeReader();
      if (split != null) {
        split.requireUnchanged(conf);
        split = null;
      }
      if (!splits.hasNext()) {
        return false;
      }
      split = splits.next();
      reader = split.open(conf);
    }
    row.update(0, UTF8String.fromBytes(reader.bytes(), reader.start(), reader.length()));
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
