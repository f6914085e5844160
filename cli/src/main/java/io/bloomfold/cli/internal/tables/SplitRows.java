package io.bloomfold.cli.internal.tables;

import io.bloomfold.cli.internal.formats.RowReader;
import io.bloomfold.hadoop.internal.files.LineSplit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.jspecify.annotations.Nullable;

/** One task's rows. Each points into a reader's buffer; Spark copies those that it keeps. */
final class SplitRows implements Iterator<InternalRow>, AutoCloseable {
  private final Iterator<LineSplit> splits;
  private final Configuration conf;
  private final RowReader.Opener opener;
  private final GenericInternalRow row;
  private @Nullable LineSplit split;
  private @Nullable RowReader reader;
  private boolean ready;

  SplitRows(List<LineSplit> splits, Configuration conf, RowReader.Opener opener, int width) {
    this.splits = splits.iterator();
    this.conf = conf;
    this.opener = opener;
    this.row = new GenericInternalRow(width);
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
      close();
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

  @Override
  public void close() {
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
