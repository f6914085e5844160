package io.bloomfold.hadoop.internal.state.store;

import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.Workspace;
import io.bloomfold.hadoop.internal.state.model.State;
import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * One version of a state.
 *
 * @param pending a run that counts only if all of its output was published
 */
record Manifest(State state, @Nullable Pending pending) {
  /** A run that is about to publish. One that only prints its rows has no rename. */
  record Pending(State next, @Nullable Rename rename) {}

  record Rename(Path draft, Path output) {
    /** Reads the two as a manifest stores them. */
    static @Nullable Rename of(@Nullable String draft, @Nullable String output) {
      return draft == null || output == null
          ? null
          : new Rename(new Path(URI.create(draft)), new Path(URI.create(output)));
    }

    Workspace workspace(Configuration conf) throws IOException {
      return new Workspace(Locations.fileSystem(draft, conf), draft.getParent(), output);
    }
  }
}
