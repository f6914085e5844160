package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import io.bloomfold.hadoop.internal.state.model.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** The rows of a run, wherever they are held. Only their keys reach the state. */
public interface Batch extends Closeable {
  /**
   * What a batch adds up to.
   *
   * @param keyBytes the length of the keys that the state would store
   * @param content the sum of the keys' hashes, before any URL rules
   */
  record Totals(long rows, long keyless, long unparsed, long keyBytes, long content) {
    /** Names the batch's keys, whatever their order and their files. */
    String identity() {
      return rows + "-" + HexFormat.of().toHexDigits(content);
    }
  }

  /** Returns the settings that this batch asks for, given those that the state has fixed. */
  Settings settings(Optional<Settings> fixed) throws IOException;

  /** Reads the keys, as a state with these settings stores them. */
  Totals read(Settings settings) throws IOException;

  /**
   * Gives each task the keys of its range, and remembers the first row of each that it chooses.
   *
   * @param tasks one for each range of a cut, in order
   */
  ShardReport decide(List<ShardTask> tasks, StateFiles files) throws IOException;
}
