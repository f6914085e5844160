package io.bloomfold.hadoop.internal.files;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.InvocationRaisingIOE;

/**
 * An output directory that is whole once it has a success file. Its draft is renamed at the end. An
 * old output stays where it is until then.
 *
 * <p>Where a rename copies, files leave the output's place one by one, by their names. A writer
 * that may remove files there therefore holds a {@link Claim}, and no other writer goes on
 * meanwhile.
 */
public final class DirectoryOutput extends Output {
  private static final String OLD_SUCCESS = "old-success";

  private final boolean overwrite;
  private final boolean atomic;
  private final Claim claim;
  private boolean vacated;

  public DirectoryOutput(Path target, boolean overwrite, Configuration conf) throws IOException {
    super(target, conf);
    this.overwrite = overwrite;
    this.atomic = Disk.renamesAtomically(target);
    this.claim = new Claim(system, target, id);
  }

  public Path target() {
    return target;
  }

  @Override
  public String name() {
    return Locations.display(target);
  }

  @Override
  public Output open() throws IOException {
    // A partial output with a token is left to its state, which may have recorded its keys.
    boolean partial = !DraftRename.interrupted(target, "", system).isEmpty();
    if (partial || (overwrite && !atomic)) {
      claim.requireNoRival();
    }
    if (partial) {
      try (claim) {
        claim.take();
        for (DraftRename earlier : DraftRename.interrupted(target, "", system)) {
          earlier.abandon();
        }
      }
    }
    OutputChecks.requireFree(target, overwrite, system);
    return super.open();
  }

  /** Returns the token of the run whose output is here already, or an empty string. */
  public String token() throws IOException {
    return Disk.readText(system, new Path(target, DraftRename.TOKEN_FILE));
  }

  /** Marks the output of a finished run whole, which an earlier release did after its commit. */
  public void finishEarlier(String token) throws IOException {
    for (DraftRename earlier : DraftRename.interrupted(target, token, system)) {
      earlier.markWhole();
    }
  }

  /** Puts the draft in the output's place and marks it whole, or else puts the old output back. */
  @Override
  public synchronized void publish() throws IOException {
    try (claim) {
      moveIn(seal("", () -> {}));
    }
  }

  private void moveIn(DraftRename rename) throws IOException {
    try {
      Disk.rename(system, draft(), target);
      if (!system.exists(staging.root())) {
        throw new IOException(
            "another command wrote %s meanwhile, and it may hold files of both; run one again with --overwrite"
                .formatted(name()));
      } else if (!rename.markWhole()) {
        throw new IOException("files are missing from " + name());
      }
      phase = Phase.ENDED;
    } catch (IOException e) {
      try {
        rename.remove();
      } catch (IOException again) {
        e.addSuppressed(again);
        throw halfway(e);
      }
      throw abort(e);
    }
  }

  @Override
  public void close() throws IOException {
    try (claim) {
      super.close();
    }
  }

  /** Returns the id of its staging directory and its claim. */
  public String id() {
    return id;
  }

  /**
   * Completes the draft, and moves any old output aside. From here on the staging directory is kept
   * for the rename that this returns, unless {@link #abort} is called.
   *
   * @param token that of the run on a state, or an empty string
   * @param beforeReplacing may still keep the old output from being touched, by throwing
   */
  public synchronized DraftRename seal(String token, InvocationRaisingIOE beforeReplacing)
      throws IOException {
    if (phase != Phase.WRITING) {
      // Writing would bring back a draft that was discarded, with nothing in it.
      throw new IOException("the output " + name() + " was discarded by a shutdown");
    }
    // A rename that copies could bring the success file first, so there it is written afterwards.
    if (atomic) {
      Disk.writeText(system, new Path(draft(), DraftRename.SUCCESS), "");
    } else {
      Disk.delete(system, new Path(draft(), DraftRename.SUCCESS));
    }
    if (!token.isEmpty()) {
      Disk.writeText(system, new Path(draft(), DraftRename.TOKEN_FILE), token);
      staging.seal();
    }
    if (overwrite && !atomic) {
      claim.take();
    }
    boolean taken = system.exists(target);
    if (!overwrite && !atomic) {
      // The place may be free only because another writer has moved the old output aside.
      claim.requireNoRival();
    }
    if (taken) {
      OutputChecks.requireFree(target, overwrite, system);
      beforeReplacing.apply();
    }
    phase = Phase.PUBLISHING;
    try {
      if (taken) {
        Path success = new Path(target, DraftRename.SUCCESS);
        if (!atomic && system.exists(success)) {
          Disk.rename(system, success, staging.file(OLD_SUCCESS));
        }
        Disk.rename(system, target, staging.file(DraftRename.OLD));
      }
      vacated = true;
      DraftRename rename = new DraftRename(staging, target, token);
      rename.listDraft();
      return rename;
    } catch (IOException e) {
      throw abort(e);
    }
  }

  /** Gives the draft up, puts the old output back, and returns the error to report. */
  public synchronized IOException abort(IOException cause) {
    Path old = staging.file(DraftRename.OLD);
    try {
      if (vacated && system.exists(old) && system.exists(target)) {
        return halfway(cause);
      }
      moveBack(old, target);
      moveBack(staging.file(OLD_SUCCESS), new Path(target, DraftRename.SUCCESS));
      phase = Phase.ENDED;
      return cause;
    } catch (IOException e) {
      cause.addSuppressed(e);
      return halfway(cause);
    }
  }

  /** Adds to an error what the user should know of a staging directory that is kept. */
  public IOException halfway(IOException cause) {
    String left = overwrite ? new DraftRename(staging, target, "").whereOldIs() : "run it again";
    return new IOException(cause.getMessage() + "; " + left, cause);
  }

  /** Reverses a rename that may have stopped anywhere. A file that is in both places stays. */
  private void moveBack(Path from, Path to) throws IOException {
    if (system.exists(from) && !system.exists(to)) {
      Disk.rename(system, from, to);
    } else if (system.exists(from) && system.getFileStatus(from).isDirectory()) {
      for (String name : Disk.names(system, from)) {
        moveBack(Locations.child(from, name), Locations.child(to, name));
      }
    }
  }
}
