package io.bloomfold.hadoop.internal.files;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.ShutdownHookManager;
import org.jspecify.annotations.Nullable;

/**
 * An output directory that is whole once it has a success file. It is written as a draft in a
 * {@link Workspace}, and renamed at the end. An old output stays where it is until then.
 */
public final class StagedOutput implements Closeable {
  /** After Spark has stopped its tasks, and before Hadoop closes its file systems. */
  private static final int SHUTDOWN_PRIORITY = FileSystem.SHUTDOWN_HOOK_PRIORITY + 1;

  private static final String OLD_SUCCESS = "old-success";

  private final FileSystem system;
  private final Path target;
  private final boolean overwrite;
  private final Workspace workspace;
  private final Runnable onShutdown = this::discardOnShutdown;
  private @Nullable Draft sealed;
  private Progress progress = Progress.WRITING;
  private boolean temporary;

  /** While files are on the move, the workspace is needed to finish or undo that, and is kept. */
  private enum Progress {
    WRITING,
    MOVING_OLD,
    MOVING_DRAFT,
    ENDED
  }

  /** Checks that the output may be written, before any work is done, and makes its workspace. */
  public StagedOutput(Path target, boolean overwrite, Configuration conf) throws IOException {
    this.system = Locations.fileSystem(target, conf);
    this.target = target;
    this.overwrite = overwrite;
    this.workspace = Workspace.beside(target, system);
    clearInterrupted(target, conf);
    requireFree();
    try {
      if (!system.mkdirs(draft())) {
        throw new IOException("its directory cannot be created or written");
      }
    } catch (IOException e) {
      throw new IOException("cannot write " + Locations.display(target) + ": " + e.getMessage(), e);
    }
    ShutdownHookManager.get().addShutdownHook(onShutdown, SHUTDOWN_PRIORITY);
  }

  /** Removes the partial output that a process left when it died during a rename. */
  public static void clearInterrupted(Path target, Configuration conf) throws IOException {
    for (Workspace earlier : Workspace.interrupted(target, Locations.fileSystem(target, conf))) {
      earlier.abandonUnlessPublished();
    }
  }

  /** Returns where an output really goes, or refuses a place where it would do harm. */
  public static Path target(String output, InputFiles input) throws IOException {
    Configuration conf = input.conf();
    Path target = Locations.real(Locations.parse(output, conf));
    FileSystem system = Locations.fileSystem(target, conf);
    input.requireApartFrom(target, "output");
    if (Locations.isWithin(Locations.real(system.getWorkingDirectory()), target)) {
      throw new IOException(
          "the output " + output + " holds the working directory; name a directory of its own");
    }
    if (Locations.isSpecial(target)) {
      throw new IOException("the output " + output + " is a device or a pipe; use -o - instead");
    }
    return target;
  }

  /** Prepares an output that is never published, on the default file system. */
  public static StagedOutput temporary(Configuration conf) throws IOException {
    FileSystem system = Locations.fileSystem(new Path("/"), conf);
    boolean local = system.getUri().getScheme().equals("file");
    String directory = local ? System.getProperty("java.io.tmpdir") : "/tmp";
    StagedOutput output =
        new StagedOutput(Locations.parse(directory + "/" + UUID.randomUUID(), conf), false, conf);
    output.temporary = true;
    return output;
  }

  public boolean isTemporary() {
    return temporary;
  }

  /** Writes the draft's files to a stream, one after another. */
  public void copyTo(OutputStream out) throws IOException {
    FileStatus[] parts = system.listStatus(draft());
    Arrays.sort(parts);
    for (FileStatus part : parts) {
      try (InputStream in = system.open(part.getPath())) {
        in.transferTo(out);
      }
    }
  }

  public Path target() {
    return target;
  }

  public FileSystem fileSystem() {
    return system;
  }

  /** Returns the directory that becomes the output. */
  public Path draft() {
    return workspace.draft();
  }

  /** Returns a directory for files that may never be finished. It is not published. */
  public Path scratch() {
    return workspace.file("scratch");
  }

  /** Completes the draft of a run on a state. Another process may withdraw it from now on. */
  public synchronized void seal(String token) throws IOException {
    requireWriting();
    Disk.writeText(system, new Path(draft(), Draft.MARKER), token);
    complete(token);
    Disk.writeText(system, workspace.file(Workspace.SEALED), "");
    Disk.sync(workspace.root());
  }

  /** Puts the draft in the output's place and marks it whole, or else puts the old output back. */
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
    requireFree();
    boolean atomic = Disk.renamesAtomically(target);
    if (system.exists(target)) {
      progress = Progress.MOVING_OLD;
      Path success = new Path(target, Draft.SUCCESS);
      if (!atomic && system.exists(success)) {
        rename(success, workspace.file(OLD_SUCCESS));
      }
      rename(target, workspace.file(Workspace.OLD));
    }
    progress = Progress.MOVING_DRAFT;
    Draft draft = requireNonNull(sealed);
    if (!atomic) {
      workspace.describe(draft);
    }
    rename(draft(), target);
    if (!atomic && !draft.isWhole(system)) {
      throw new IOException("files are missing from " + Locations.display(target));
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
      moveBack(workspace.file(OLD_SUCCESS), new Path(target, Draft.SUCCESS));
      progress = Progress.ENDED;
    } catch (IOException e) {
      String left = overwrite ? workspace.whereOldIs() : "run it again";
      IOException both = new IOException(cause.getMessage() + "; " + left, cause);
      both.addSuppressed(e);
      throw both;
    }
  }

  /** Moves a file or directory to a place that is free. */
  public void rename(Path from, Path to) throws IOException {
    Disk.rename(system, from, to);
  }

  /** Deletes whatever was not published. */
  @Override
  public void close() throws IOException {
    if (!ShutdownHookManager.get().isShutdownInProgress()) {
      ShutdownHookManager.get().removeShutdownHook(onShutdown);
    }
    discard();
  }

  /** Writing would bring back a draft that was discarded, with nothing in it. */
  private void requireWriting() throws IOException {
    if (progress != Progress.WRITING) {
      throw new IOException(
          "the output " + Locations.display(target) + " was discarded by a shutdown");
    }
  }

  /** A rename that copies could bring the success file first, so there it is written afterwards. */
  private void complete(String token) throws IOException {
    Path success = new Path(draft(), Draft.SUCCESS);
    if (Disk.renamesAtomically(target)) {
      Disk.writeText(system, success, "");
      sealed = new Draft(target, token, Map.of());
    } else {
      Disk.delete(system, success);
      sealed = new Draft(target, token, Draft.list(system, draft()));
    }
  }

  /** Reverses a rename that may have stopped anywhere. A file that is in both places stays. */
  private void moveBack(Path from, Path to) throws IOException {
    if (system.exists(from) && !system.exists(to)) {
      rename(from, to);
    } else if (system.exists(from) && system.getFileStatus(from).isDirectory()) {
      for (FileStatus entry : system.listStatus(from)) {
        moveBack(entry.getPath(), new Path(to, new Path(null, null, entry.getPath().getName())));
      }
    }
  }

  private void requireFree() throws IOException {
    if (!system.exists(target)) {
      return;
    }
    String name = "the output " + Locations.display(target);
    if (!overwrite) {
      throw new IOException(name + " exists; add --overwrite to replace it");
    }
    // An earlier output is flat, so this is more likely the directory that holds several.
    for (FileStatus entry : system.listStatus(target)) {
      Path path = entry.getPath();
      if (entry.isDirectory()
          && Locations.real(path).equals(path)
          && !path.getName().startsWith("_")) {
        throw new IOException(
            name
                + " holds the directory "
                + path.getName()
                + ", so it is not an earlier output; delete it yourself if you mean to");
      }
    }
  }

  private synchronized void discard() throws IOException {
    if (progress == Progress.WRITING || progress == Progress.ENDED) {
      progress = Progress.ENDED;
      workspace.delete();
    }
  }

  private void discardOnShutdown() {
    try {
      discard();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
