package io.bloomfold.hadoop.internal.state;

import io.bloomfold.KeyType;
import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import io.bloomfold.hadoop.internal.state.model.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;

/** The rows of a run, wherever they are held. Only their keys reach the state. */
public interface Batch extends Closeable {
  /**
   * What a batch adds up to.
   *
   * @param keyBytes the length of the keys that the state would store
   * @param content the sum of the keys' hashes, before any URL rules
   */
  record Totals(long rows, long keyless, long unparsed, long keyBytes, long content) {
    public Totals plus(Totals other) {
      return new Totals(
          rows + other.rows,
          keyless + other.keyless,
          unparsed + other.unparsed,
          keyBytes + other.keyBytes,
          content + other.content);
    }

    /** Names the batch's keys, whatever their order and their files. */
    String identity() {
      return rows + "-" + HexFormat.of().toHexDigits(content);
    }
  }

  KeyRules rules();

  KeyType keyType();

  /** Returns the names of the key's columns. */
  List<String> keyNames();

  /** Reads the keys, as a state with these settings stores them. */
  Totals read(Settings settings) throws IOException;

  /**
   * Gives each task the keys of its range, and remembers the first row of each that it chooses.
   *
   * @param tasks one for each range of a cut, in order
   */
  ShardReport decide(List<ShardTask> tasks, StateFiles files) throws IOException;
}
