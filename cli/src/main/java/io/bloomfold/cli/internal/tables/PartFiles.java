package io.bloomfold.cli.internal.tables;

import io.bloomfold.cli.internal.formats.CsvSink;
import io.bloomfold.cli.internal.formats.RowSink;
import io.bloomfold.cli.internal.formats.parquet.ParquetSink;
import io.bloomfold.cli.internal.formats.parquet.TableColumn;
import io.bloomfold.cli.internal.formats.parquet.TableSchema;
import io.bloomfold.hadoop.internal.files.Disk;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.StagingDirectory;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.util.SerializableConfiguration;
import scala.Tuple2;

/**
 * Writes rows as part files into an output's draft, in the format of a table. Each attempt of a
 * task writes a file of its own, and the driver moves those of the attempts that Spark accepted, so
 * a retry can neither lose nor repeat a row, and the count is exact.
 *
 * @param printed whether the parts will be printed one after another, and so share one header
 * @param codec what packs the pages of Parquet
 */
public record PartFiles(
    Path draft, boolean printed, InputTable like, TableSchema schema, String codec) {
  /** Writes rows as the format stores them, in which a line of JSON is one string. */
  public static long write(
      Dataset<Row> rows, TableSchema schema, Path draft, boolean printed, InputTable like)
      throws IOException {
    SparkSession spark = (SparkSession) rows.sparkSession();
    PartFiles parts =
        new PartFiles(draft, printed, like, schema, spark.conf().get(ParquetSink.CODEC));
    RowSink sink = parts.sink(!printed);
    URI scratch = StagingDirectory.scratch(draft).toUri();
    Broadcast<SerializableConfiguration> conf =
        like.broadcastConf(JavaSparkContext.fromSparkContext(spark.sparkContext()));
    FlatMapFunction<Iterator<InternalRow>, Tuple2<String, Long>> task =
        part -> attempt(part, sink, new Path(scratch), conf.value().value());
    // Without this, the tasks of an RDD would not see the session's SQL settings.
    return parts.assign(
        SQLExecution.withSQLConfPropagated(
            spark, () -> rows.queryExecution().toRdd().toJavaRDD().mapPartitions(task).collect()));
  }

  private static Iterator<Tuple2<String, Long>> attempt(
      Iterator<InternalRow> rows, RowSink sink, Path scratch, Configuration conf)
      throws IOException {
    if (!rows.hasNext()) {
      return Collections.emptyIterator();
    }
    Path file = new Path(scratch, "attempt-" + TaskContext.get().taskAttemptId());
    try (OutputStream out = Disk.create(file, conf)) {
      return List.of(new Tuple2<>(file.getName(), sink.write(rows, out))).iterator();
    }
  }

  RowSink sink(boolean header) throws IOException {
    List<String> names = schema.columns().stream().map(TableColumn::rawName).toList();
    return switch (like.format()) {
      case LINES, JSONL -> RowSink::lines;
      case CSV, TSV -> new CsvSink(names, like.format(), like.dialect(), header);
      case PARQUET -> new ParquetSink(schema, codec, like.input().conf());
    };
  }

  /**
   * Takes files of the draft's scratch directory, each with its number of rows, as numbered parts,
   * and returns the sum. Printed parts share one header, which comes first.
   */
  long assign(List<Tuple2<String, Long>> written) throws IOException {
    List<Tuple2<String, Long>> parts = written.stream().filter(part -> part._2() > 0).toList();
    FileSystem system = Locations.fileSystem(draft, like.input().conf());
    system.mkdirs(draft);
    int index = 0;
    if (parts.isEmpty() || printed) {
      try (OutputStream out = Disk.create(numbered(index++), like.input().conf())) {
        sink(true).write(Collections.emptyIterator(), out);
      }
    }
    for (Tuple2<String, Long> part : parts) {
      Path file = new Path(StagingDirectory.scratch(draft), part._1());
      if (!system.exists(file)) {
        throw new IOException(
            "an executor wrote %s, but the driver cannot see it; use a shared file system"
                .formatted(file));
      }
      Disk.rename(system, file, numbered(index++));
    }
    return parts.stream().mapToLong(Tuple2::_2).sum();
  }

  private Path numbered(int index) {
    return new Path(
        draft, String.format(Locale.ROOT, "part-%05d%s", index, like.format().extension()));
  }
}
