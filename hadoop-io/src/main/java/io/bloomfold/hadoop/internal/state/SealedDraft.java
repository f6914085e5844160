package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.files.Claim;
import io.bloomfold.hadoop.internal.files.Disk;
import io.bloomfold.hadoop.internal.files.DraftRename;
import io.bloomfold.hadoop.internal.files.InputFiles;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.StagingDirectory;
import io.bloomfold.hadoop.internal.state.model.Run;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * The files that hold a run's rows until they are published. The run alone says where they are: a
 * new directory's are beside it, under the run's locator, and those of an append are within its
 * directory, under the run's token.
 */
record SealedDraft(Run run, Path output, StagingDirectory staging) {
  /** Two processes that publish one draft at once can make each other's renames fail. */
  private static final int TRIES = 3;

  /** Returns the draft of a run, unless its output is no directory. */
  static Optional<SealedDraft> of(Run run, Configuration conf) throws IOException {
    Path output = Locations.fromDisplay(run.output());
    if (output == null) {
      return Optional.empty();
    }
    FileSystem system = Locations.fileSystem(output, conf);
    StagingDirectory staging =
        run.locator()
            .map(id -> StagingDirectory.in(output.getParent(), id, system))
            .orElse(StagingDirectory.in(output, run.token(), system));
    return Optional.of(new SealedDraft(run, output, staging));
  }

  /** Publishes what remains of the draft. Any process may do this, and any number of times. */
  void publish() throws IOException {
    for (int tries = 1; ; tries++) {
      try {
        publishOnce();
        return;
      } catch (IOException e) {
        if (tries == TRIES) {
          throw new IOException(
              "run %s is recorded, but has not finished adding its rows to %s: %s. The next run finishes it once that is mended; or else forget it, and run its batch again"
                  .formatted(run.id(), run.output(), e.getMessage()),
              e);
        }
      }
    }
  }

  /**
   * Deletes what is left of a run that has finished or can never count, and may have been killed.
   */
  void delete() throws IOException {
    if (run.locator().isPresent() && !Disk.renamesAtomically(output)) {
      new Claim(staging.system(), output, run.locator().get()).delete();
    }
    staging.delete();
  }

  private void publishOnce() throws IOException {
    DraftRename rename = new DraftRename(staging, output, run.token());
    if (!staging.isSealed()) {
      if (!rename.isComplete()) {
        throw new IOException(
            "%s has been deleted, with rows of run %s that the output may lack"
                .formatted(Locations.display(staging.root()), run.id()));
      }
    } else if (run.locator().isPresent()) {
      rename.complete();
      Disk.syncDirectory(output.getParent());
    } else if (staging.system().exists(staging.draft())) {
      staging.moveFiles(
          staging.draft(),
          output,
          file -> !InputFiles.isHidden(file),
          name -> "part-" + run.token() + "-" + name.replaceFirst("^part-", ""));
    }
  }
}
