package io.bloomfold.cli.internal.formats;

import io.bloomfold.hadoop.internal.files.LineSplit;
import io.bloomfold.internal.lines.LineReader;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Lines as rows, under the rules of {@link LineReader}. Spark's text source has other rules: it
 * breaks lines at a lone CR, skips files by name and takes UTF-16 without a word.
 */
public record LineRows(LineReader lines) implements RowReader {
  public static LineRows open(LineSplit split, Configuration conf) throws IOException {
    return new LineRows(split.open(conf));
  }

  @Override
  public boolean read(GenericInternalRow row) throws IOException {
    if (!lines.next()) {
      return false;
    }
    row.update(0, UTF8String.fromBytes(lines.bytes(), lines.start(), lines.length()));
    return true;
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}
