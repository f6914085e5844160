package io.bloomfold.cli.internal.tables;

import io.bloomfold.cli.internal.parquet.ParquetSink;
import io.bloomfold.cli.internal.parquet.TableSchema;
import io.bloomfold.hadoop.internal.files.Disk;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.Workspace;
import io.bloomfold.spark.internal.shim.Plans;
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
 *
 * @param printed whether the parts will be printed one after another, and so share one header
 */
public record PartFiles(Path draft, boolean printed, Table like) {
  /** Writes rows as the format stores them, in which a line of JSON is one string. */
  public long write(Dataset<Row> rows, TableSchema schema) throws IOException {
    FileSystem system = Locations.fileSystem(draft, like.input().conf());
    system.mkdirs(draft);
    TextSink sink = sink(rows, schema, !printed);
    URI scratch = Workspace.scratch(draft).toUri();
    Broadcast<SerializableConfiguration> conf =
        Plans.broadcastConf(rows.sparkSession().sparkContext(), like.input().conf());
    JavaRDD<Tuple2<String, Long>> attempts =
        Plans.rows(rows)
            .mapPartitions(part -> attempt(part, sink, new Path(scratch), conf.value().value()));
    List<Tuple2<String, Long>> parts =
        Plans.withSqlSettings(rows.sparkSession(), attempts::collect);
    int index = 0;
    if (parts.isEmpty() || printed) {
      try (OutputStream out = system.create(part(index++))) {
        sink(rows, schema, true).write(Collections.emptyIterator(), out);
      }
    }
    for (Tuple2<String, Long> part : parts) {
      Path file = new Path(Workspace.scratch(draft), part._1());
      if (!system.exists(file)) {
        throw new IOException(
            "an executor wrote "
                + file
                + ", but the driver cannot see it; use a shared file system");
      }
      Disk.rename(system, file, part(index++));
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
        draft, String.format(Locale.ROOT, "part-%05d%s", index, like.format().extension()));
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
