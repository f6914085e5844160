package io.bloomfold.hadoop.internal.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * An output directory that is whole once it has a success file. Its draft is renamed at the end. An
 * old output stays where it is until then.
 */
public final class DirectoryOutput extends Output {
  private static final String OLD_SUCCESS = "old-success";

  private final Path target;
  private final boolean overwrite;
  private @Nullable Listing sealed;

  public DirectoryOutput(Path target, boolean overwrite, Configuration conf) throws IOException {
    super(target, conf);
    this.target = target;
    this.overwrite = overwrite;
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
    for (Workspace earlier : Workspace.interrupted(target, system)) {
      earlier.abandonUnlessPublished();
    }
    OutputChecks.requireFree(target, overwrite, system);
    return super.open();
  }

  /** Returns the token of the run whose output is here already, or an empty string. */
  public String token() throws IOException {
    return Workspace.tokenAt(target, system);
  }

  /** Marks the output of an earlier run whole, in case that run died after it had counted. */
  public void finishEarlier() throws IOException {
    for (Workspace earlier : Workspace.interrupted(target, system)) {
      earlier.finish();
    }
  }

  /** Completes the draft of a run on a state. Another process may withdraw it from now on. */
  public synchronized void seal(String token) throws IOException {
    requireWriting();
    Disk.writeText(system, new Path(draft(), Listing.MARKER), token);
    complete(token);
    Disk.writeText(system, workspace.file(Workspace.SEALED), "");
    Disk.sync(workspace.root());
  }

  /** Puts the draft in the output's place and marks it whole, or else puts the old output back. */
  @Override
  public synchronized void publish() throws IOException {
    requireWriting();
    complete("");
    try {
      move();
      finish();
    } catch (IOException | RuntimeException e) {
      undo(e);
      throw e;
    }
  }

  /** Puts a sealed draft in the output's place. {@link #finish} or {@link #undo} must follow. */
  public synchronized void move() throws IOException {
    requireWriting();
    OutputChecks.requireFree(target, overwrite, system);
    boolean atomic = Disk.renamesAtomically(target);
    if (system.exists(target)) {
      progress = Progress.MOVING_OLD;
      Path success = new Path(target, Listing.SUCCESS);
      if (!atomic && system.exists(success)) {
        Disk.rename(system, success, workspace.file(OLD_SUCCESS));
      }
      Disk.rename(system, target, workspace.file(Workspace.OLD));
    }
    progress = Progress.MOVING_DRAFT;
    Listing listing = requireNonNull(sealed);
    if (!atomic) {
      workspace.describe(listing);
    }
    Disk.rename(system, draft(), target);
    if (!atomic && !listing.isWhole(system)) {
      throw new IOException("files are missing from " + name());
    }
  }

  /** Marks the output whole, and gives up the old one. */
  public synchronized void finish() throws IOException {
    workspace.finish(sealed);
    progress = Progress.ENDED;
  }

  /**
   * Takes the draft's files out of the output's place, and puts the old output back.
   *
   * @param cause why, which is kept if this fails too
   */
  public synchronized void undo(Exception cause) throws IOException {
    Path old = workspace.file(Workspace.OLD);
    try {
      if (progress == Progress.MOVING_DRAFT) {
        workspace.removeFromOutput(sealed);
        if (system.exists(old) && system.exists(target)) {
          throw new IOException("other files have taken the output's place");
        }
      }
      moveBack(old, target);
      moveBack(workspace.file(OLD_SUCCESS), new Path(target, Listing.SUCCESS));
      progress = Progress.ENDED;
    } catch (IOException e) {
      String left = overwrite ? workspace.whereOldIs() : "run it again";
      IOException both = new IOException(cause.getMessage() + "; " + left, cause);
      both.addSuppressed(e);
      throw both;
    }
  }

  /** Writing would bring back a draft that was discarded, with nothing in it. */
  private void requireWriting() throws IOException {
    if (progress != Progress.WRITING) {
      throw new IOException("the output " + name() + " was discarded by a shutdown");
    }
  }

  /** A rename that copies could bring the success file first, so there it is written afterwards. */
  private void complete(String token) throws IOException {
    Path success = new Path(draft(), Listing.SUCCESS);
    if (Disk.renamesAtomically(target)) {
      Disk.writeText(system, success, "");
      sealed = new Listing(target, token, Map.of());
    } else {
      Disk.delete(system, success);
      sealed = new Listing(target, token, Listing.list(system, draft()));
    }
  }

  /** Reverses a rename that may have stopped anywhere. A file that is in both places stays. */
  private void moveBack(Path from, Path to) throws IOException {
    if (system.exists(from) && !system.exists(to)) {
      Disk.rename(system, from, to);
    } else if (system.exists(from) && system.getFileStatus(from).isDirectory()) {
      for (FileStatus entry : system.listStatus(from)) {
        moveBack(entry.getPath(), new Path(to, new Path(null, null, entry.getPath().getName())));
      }
    }
  }
}
