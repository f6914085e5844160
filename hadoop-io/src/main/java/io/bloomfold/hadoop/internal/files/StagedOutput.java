package io.bloomfold.hadoop.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.ShutdownHookManager;

/**
 * An output directory that appears whole or not at all. It is written inside a hidden directory
 * beside its place, and renamed at the end. An old output stays where it is until then.
 */
public final class StagedOutput implements Closeable {
  /** After Spark has stopped its tasks, and before Hadoop closes its file systems. */
  private static final int SHUTDOWN_PRIORITY = FileSystem.SHUTDOWN_HOOK_PRIORITY + 1;

  private static final String OLD = "old";
  private static final String SEALED = "sealed";
  private static final String WITHDRAWN = "withdrawn";

  private final FileSystem system;
  private final Path target;
  private final boolean overwrite;
  private final Path stage;
  private final Runnable onShutdown = this::discardOnShutdown;
  private boolean holdsOldOutput;

  private boolean sealed;
  private boolean discarded;
  private boolean temporary;

  /** Checks that the output may be written, before any work is done, and prepares its stage. */
  public StagedOutput(Path target, boolean overwrite, Configuration conf) throws IOException {
    this.system = Locations.fileSystem(target, conf);
    this.target = target;
    this.overwrite = overwrite;
    this.stage = new Path(target.getParent(), ".bloomfold-" + UUID.randomUUID());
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
    return new Path(stage, "draft");
  }

  /** Returns a directory for files that may never be finished. It is not published. */
  public Path scratch() {
    return new Path(stage, "scratch");
  }

  /** Marks the draft complete, with one more small file in it. It may be withdrawn from now on. */
  public synchronized void seal(String name, String text) throws IOException {
    seal();
    try (OutputStream out = system.create(new Path(draft(), name))) {
      out.write(text.getBytes(UTF_8));
    }
    system.create(new Path(stage, SEALED)).close();
    Disk.sync(stage);
  }

  /** Writing would bring back a draft that was discarded or withdrawn, with nothing in it. */
  private void seal() throws IOException {
    if (discarded) {
      throw new IOException(
          "the output " + Locations.display(target) + " was discarded by a shutdown");
    } else if (!sealed) {
      system.create(new Path(draft(), "_SUCCESS")).close();
      sealed = true;
    }
  }

  /** Seals the draft, and puts it in the output's place. */
  public synchronized void publish() throws IOException {
    seal();
    requireFree();
    Path old = new Path(stage, OLD);
    if (system.exists(target)) {
      rename(target, old);
      holdsOldOutput = true;
    }
    try {
      rename(draft(), target);
    } catch (IOException e) {
      if (holdsOldOutput) {
        rename(old, target);
        holdsOldOutput = false;
      }
      throw e;
    }
    holdsOldOutput = false;
  }

  /** Moves a file or directory to a place that is free. */
  public void rename(Path from, Path to) throws IOException {
    Disk.rename(system, from, to);
  }

  /** Takes another process's draft away, so that it is published by now or never. */
  public static void withdraw(Path draft, Configuration conf) throws IOException {
    FileSystem system = Locations.fileSystem(draft, conf);
    try {
      Disk.rename(system, draft, new Path(draft.getParent(), WITHDRAWN));
    } catch (IOException e) {
      if (system.exists(draft)) {
        throw e;
      }
    }
  }

  /**
   * Returns whether a draft is still in its stage. An object store's rename leaves it there
   * longest.
   */
  public static boolean isUnpublished(Path draft, Configuration conf) throws IOException {
    FileSystem system = Locations.fileSystem(draft, conf);
    return system.exists(draft) || system.exists(new Path(draft.getParent(), WITHDRAWN));
  }

  /**
   * Returns whether the stage of a draft that has gone shows that it was published, not deleted.
   */
  public static boolean leftSealedStage(Path draft, Configuration conf) throws IOException {
    return Locations.fileSystem(draft, conf).exists(new Path(draft.getParent(), SEALED));
  }

  /** Deletes the stage of another process's draft, unless an old output is only there. */
  public static void discardWithdrawn(Path draft, Configuration conf) throws IOException {
    FileSystem system = Locations.fileSystem(draft, conf);
    if (!isUnpublished(draft, conf) || !system.exists(new Path(draft.getParent(), OLD))) {
      deleteStage(system, draft.getParent());
    }
  }

  /** Deletes whatever was not published. */
  @Override
  public void close() throws IOException {
    if (!ShutdownHookManager.get().isShutdownInProgress()) {
      ShutdownHookManager.get().removeShutdownHook(onShutdown);
    }
    discard();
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
    discarded = true;
    if (!holdsOldOutput) {
      deleteStage(system, stage);
    }
  }

  private static void deleteStage(FileSystem system, Path stage) throws IOException {
    // First, so that a deletion that stops halfway does not look like a publication.
    system.delete(new Path(stage, SEALED), false);
    system.delete(stage, true);
  }

  private void discardOnShutdown() {
    try {
      discard();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
