package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.Output;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Keeps the versions of a dedup state. Of two changes to one version, only one can commit. */
public interface StateStore {
  /** A state, and a number that grows with each commit. */
  record Version(long number, State state) {}

  /** Returns the directory that the shard files' paths start from. */
  Path root();

  Configuration conf();

  default String name() {
    return Locations.display(root());
  }

  /** Returns the current version, if a state has been started here. This changes nothing. */
  Optional<Version> current() throws IOException;

  /** Starts an empty state, unless another process has started one. */
  void create(Settings settings) throws IOException;

  /** Returns the current version as the base of a change, once no other commit is under way. */
  Version base() throws IOException;

  /** Commits the next state if the base is still current, and returns whether it was. */
  boolean commit(Version base, State next) throws IOException;

  /** Does the same together with the output of the state's last run: both count, or neither. */
  boolean commit(Version base, State next, Output output) throws IOException;
}
