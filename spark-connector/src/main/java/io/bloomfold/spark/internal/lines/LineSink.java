package io.bloomfold.spark.internal.lines;

import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.StagedOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.SerializableConfiguration;
import scala.Tuple2;

/**
 * Writes a dataset of lines as part files. Each attempt of a task writes a file of its own, and the
 * driver moves those of the attempts that Spark accepted, so a retry can neither lose nor repeat a
 * line, and the count is exact.
 */
final class LineSink {
  private static final int BUFFER_BYTES = 1 << 18;

  private LineSink() {}

  /** Fills the output's draft, and returns the number of lines. */
  static long write(
      Dataset<Row> lines, StagedOutput output, Broadcast<SerializableConfiguration> conf)
      throws IOException {
    URI scratch = output.scratch().toUri();
    List<Tuple2<String, Long>> parts =
        lines
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .mapPartitions(rows -> writePart(rows, new Path(scratch), conf.value().value()))
            .collect();
    long count = 0;
    for (int i = 0; i < parts.size(); i++) {
      Path part = new Path(output.scratch(), parts.get(i)._1());
      if (!output.fileSystem().exists(part)) {
        throw new IOException(
            "an executor wrote "
                + part
                + ", but the driver cannot see it; use a shared file system");
      }
      output.rename(part, new Path(output.draft(), partName(i)));
      count += parts.get(i)._2();
    }
    if (parts.isEmpty()) {
      // So that "cat out/part-*" works on every output.
      output.fileSystem().create(new Path(output.draft(), partName(0))).close();
    }
    return count;
  }

  private static String partName(int index) {
    return String.format(Locale.ROOT, "part-%05d.txt", index);
  }

  private static Iterator<Tuple2<String, Long>> writePart(
      Iterator<InternalRow> rows, Path scratch, Configuration conf) throws IOException {
    if (!rows.hasNext()) {
      return List.<Tuple2<String, Long>>of().iterator();
    }
    Path file = new Path(scratch, "attempt-" + TaskContext.get().taskAttemptId());
    try (OutputStream out = Locations.fileSystem(file, conf).create(file)) {
      return List.of(new Tuple2<>(file.getName(), copy(rows, out))).iterator();
    }
  }

  private static long copy(Iterator<InternalRow> rows, OutputStream out) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    int size = 0;
    long count = 0;
    for (; rows.hasNext(); count++) {
      UTF8String line = rows.next().getUTF8String(0);
      if (line.numBytes() >= buffer.length - size) {
        out.write(buffer, 0, size);
        size = 0;
        buffer = line.numBytes() < buffer.length ? buffer : new byte[line.numBytes() + 1];
      }
      line.writeToMemory(buffer, Platform.BYTE_ARRAY_OFFSET + size);
      size += line.numBytes();
      buffer[size++] = '\n';
    }
    out.write(buffer, 0, size);
    return count;
  }
}
