package io.bloomfold.hadoop.internal.files;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.ShutdownHookManager;

/**
 * Where rows go. They are first written as a draft in a {@link StagingDirectory}, and then
 * published.
 */
public abstract class Output implements Closeable {
  /** The hook runs after Spark has stopped its tasks, and before Hadoop closes its file systems. */
  private static final int SHUTDOWN_PRIORITY = FileSystem.SHUTDOWN_HOOK_PRIORITY + 1;

  final FileSystem system;
  final String id = UUID.randomUUID().toString();
  final StagingDirectory staging;
  final Path target;
  Phase phase = Phase.WRITING;
  private boolean hooked = true;
  private final Runnable onShutdown = this::discardOnShutdown;

  /** While it is being published, the staging directory is needed to finish that, and is kept. */
  enum Phase {
    WRITING,
    PUBLISHING,
    ENDED
  }

  Output(Path target, Configuration conf) throws IOException {
    this.system = Locations.fileSystem(target, conf);
    this.staging = StagingDirectory.in(target.getParent(), id, system);
    this.target = target;
  }

  /** Returns the output's path as a user would write it, or "-" if it is printed. */
  public abstract String name();

  public abstract void publish() throws IOException;

  /**
   * Checks that the output may be written, before any work is done, and makes its staging
   * directory.
   */
  public Output open() throws IOException {
    try {
      if (!system.mkdirs(staging.root())) {
        throw new IOException("its directory cannot be created or written");
      }
    } catch (IOException e) {
      throw new IOException("cannot write " + Locations.display(target) + ": " + e.getMessage(), e);
    }
    if (hooked) {
      ShutdownHookManager.get().addShutdownHook(onShutdown, SHUTDOWN_PRIORITY);
    }
    return this;
  }

  /** Leaves it to the caller to close this on a signal, which spares loading Hadoop's hooks. */
  public Output closedByCaller() {
    hooked = false;
    return this;
  }

  /** Returns the directory to write the files in. Their writer creates it. */
  public Path draft() {
    return staging.draft();
  }

  /** Deletes whatever was not published. */
  @Override
  public void close() throws IOException {
    if (hooked && !ShutdownHookManager.get().isShutdownInProgress()) {
      ShutdownHookManager.get().removeShutdownHook(onShutdown);
    }
    discard();
  }

  private synchronized void discard() throws IOException {
    if (phase != Phase.PUBLISHING) {
      phase = Phase.ENDED;
      staging.delete();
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
