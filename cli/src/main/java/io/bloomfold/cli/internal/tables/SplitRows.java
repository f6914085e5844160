package io.bloomfold.cli.internal.tables;

import com.google.common.collect.AbstractIterator;
import io.bloomfold.cli.internal.formats.RowReader;
import io.bloomfold.hadoop.internal.files.LineSplit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.jspecify.annotations.Nullable;

/** One task's rows. Each points into a reader's buffer; Spark copies those that it keeps. */
final class SplitRows extends AbstractIterator<InternalRow> implements AutoCloseable {
  private final Iterator<LineSplit> splits;
  private final Configuration conf;
  private final RowReader.Opener opener;
  private final GenericInternalRow row;
  private final Consumer<String> warnings;
  private final Skips skips;
  private @Nullable LineSplit split;
  private @Nullable RowReader reader;

  /** Says, for one row after another, whether it is left out. */
  interface Skips {
    boolean next() throws IOException;
  }

  SplitRows(
      List<LineSplit> splits,
      Configuration conf,
      RowReader.Opener opener,
      int width,
      Consumer<String> warnings,
      Skips skips) {
    this.splits = splits.iterator();
    this.conf = conf;
    this.opener = opener;
    this.row = new GenericInternalRow(width);
    this.warnings = warnings;
    this.skips = skips;
  }

  @Override
  protected @Nullable InternalRow computeNext() {
    try {
      while (advance()) {
        if (!skips.next()) {
          return row;
        }
      }
      return endOfData();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean advance() throws IOException {
    while (reader == null || !reader.read(row)) {
      close();
      if (split != null) {
        split.requireUnchanged(conf);
      }
      if (!splits.hasNext()) {
        return false;
      }
      split = splits.next();
      reader = opener.open(split, conf, warnings);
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
