package io.bloomfold.cli;

import io.bloomfold.hadoop.internal.files.Output;
import io.bloomfold.hadoop.internal.state.keys.Traffic;
import io.bloomfold.hadoop.internal.state.model.Run;
import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** The work of {@code dedup} on one table, wherever it runs. */
interface DedupJob {
  /**
   * What a run without a state did.
   *
   * @param skipped the rows that were known to be unique without a comparison
   */
  record Distinct(long rowsIn, long rowsOut, long keyless, long unparsed, long skipped) {}

  /** A run on a state. */
  record Recorded(int id, boolean finishedEarlier, Run.Counts counts, Traffic traffic) {}

  /** How a run's rows reach OUTPUT. */
  enum Delivery {
    /** As a directory of their own, or on standard output. */
    NEW_OUTPUT,
    /** As more files of a directory. */
    APPEND_FILES,
    /** As one commit to a table of Spark's catalog. */
    APPEND_TO_TABLE
  }

  /** Returns OUTPUT, not yet opened. */
  Output destination() throws IOException;

  /** Writes the first row of each key. */
  Distinct distinct(Path draft) throws IOException;

  /** Writes the rows that are new to a state, and returns their number. */
  long ask(String state, StateOptions kept, Path draft) throws IOException;

  Recorded newRows(String state, StateOptions kept, Delivery delivery) throws IOException;
}
