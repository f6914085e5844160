package io.bloomfold.cli.internal.tables;

import io.bloomfold.cli.internal.parquet.ParquetSink;
import io.bloomfold.cli.internal.parquet.TableSchema;
import io.bloomfold.hadoop.internal.files.Disk;
import io.bloomfold.hadoop.internal.files.StagedOutput;
import io.bloomfold.spark.internal.guard.Limits;
import io.bloomfold.spark.internal.shim.Plans;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.util.SerializableConfiguration;
import scala.Tuple2;

/**
 * Writes rows as part files into an output's draft, in the format of a table. Each attempt of a
 * task writes a file of its own, and the driver moves those of the attempts that Spark accepted, so
 * a retry can neither lose nor repeat a row, and the count is exact.
 */
public record PartFiles(StagedOutput output, Table like) {
  /** Writes rows as the format stores them, in which a line of JSON is one string. */
  public long write(Dataset<Row> rows, TableSchema schema) throws IOException {
    // Parts that will be printed one after another share the header of an empty first part.
    boolean sharedHeader = output.isTemporary();
    TextSink sink = sink(rows, schema, !sharedHeader);
    URI scratch = output.scratch().toUri();
    Broadcast<SerializableConfiguration> conf =
        Limits.hadoopConf(rows.sparkSession().sparkContext(), like.input().conf());
    JavaRDD<Tuple2<String, Long>> attempts =
        Plans.rows(rows)
            .mapPartitions(part -> attempt(part, sink, new Path(scratch), conf.value().value()));
    List<Tuple2<String, Long>> parts =
        Plans.withSqlSettings(rows.sparkSession(), attempts::collect);
    int index = 0;
    if (parts.isEmpty() || sharedHeader) {
      try (OutputStream out = output.fileSystem().create(part(index++))) {
        sink(rows, schema, true).write(Collections.emptyIterator(), out);
      }
    }
    for (Tuple2<String, Long> part : parts) {
      Path file = new Path(output.scratch(), part._1());
      if (!output.fileSystem().exists(file)) {
        throw new IOException(
            "an executor wrote "
                + file
                + ", but the driver cannot see it; use a shared file system");
      }
      output.rename(file, part(index++));
    }
    return parts.stream().mapToLong(Tuple2::_2).sum();
  }

  private TextSink sink(Dataset<Row> rows, TableSchema schema, boolean header) throws IOException {
    if (like.format() == Format.PARQUET) {
      return new ParquetSink(rows.sparkSession(), schema)::write;
    }
    return like.sink(rows.schema(), header);
  }

  private Path part(int index) {
    return new Path(
        output.draft(),
        String.format(Locale.ROOT, "part-%05d%s", index, like.format().extension()));
  }

  private static Iterator<Tuple2<String, Long>> attempt(
      Iterator<InternalRow> rows, TextSink sink, Path scratch, Configuration conf)
      throws IOException {
    if (!rows.hasNext()) {
      return Collections.emptyIterator();
    }
    Path file = new Path(scratch, "attempt-" + TaskContext.get().taskAttemptId());
    try (OutputStream out = Disk.create(file, conf)) {
      return List.of(new Tuple2<>(file.getName(), sink.write(rows, out))).iterator();
    }
  }
}
