package io.bloomfold.cli.internal.formats;

import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** Writes rows as one file. */
public interface RowSink extends Serializable {
  /** Writes the rows, and returns their number. */
  long write(Iterator<InternalRow> rows, OutputStream out) throws IOException;

  /** Writes each row's first column as a line. */
  static long lines(Iterator<InternalRow> rows, OutputStream out) throws IOException {
    byte[] buffer = new byte[1 << 18];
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
