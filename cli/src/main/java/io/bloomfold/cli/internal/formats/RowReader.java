package io.bloomfold.cli.internal.formats;

import io.bloomfold.hadoop.internal.files.LineSplit;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;

/** The rows of one split of a file. */
public interface RowReader extends Closeable {
  /** Opens splits, on executors. */
  interface Opener extends Serializable {
    RowReader open(LineSplit split, Configuration conf) throws IOException;
  }

  /** Fills a row, which is valid until the next call. Returns false at the end. */
  boolean read(GenericInternalRow row) throws IOException;

  /** Says, for one row after another, whether it is left out. */
  interface Skips {
    boolean next() throws IOException;
  }

  /** Returns these rows without some. */
  default RowReader without(Skips skips) {
    RowReader all = this;
    return new RowReader() {
      @Override
      public boolean read(GenericInternalRow row) throws IOException {
        while (all.read(row)) {
          if (!skips.next()) {
            return true;
          }
        }
        return false;
      }

      @Override
      public void close() throws IOException {
        all.close();
      }
    };
  }
}
