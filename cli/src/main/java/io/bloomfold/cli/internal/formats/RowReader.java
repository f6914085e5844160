package io.bloomfold.cli.internal.formats;

import io.bloomfold.hadoop.internal.files.LineSplit;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;

/** The rows of one split of a file. */
public interface RowReader extends Closeable {
  /** Opens splits, on executors. */
  interface Opener extends Serializable {
    RowReader open(LineSplit split, Configuration conf, Consumer<String> warnings)
        throws IOException;
  }

  /** Fills a row, which is valid until the next call. Returns false at the end. */
  boolean read(GenericInternalRow row) throws IOException;
}
