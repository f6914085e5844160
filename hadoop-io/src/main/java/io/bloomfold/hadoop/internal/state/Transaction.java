package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.files.Disk;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.Output;
import io.bloomfold.hadoop.internal.state.State.ShardFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** One change of a state. It owns the directory for its new shard files until it commits them. */
public final class Transaction implements Closeable {
  private final StateStore store;
  private final StateStore.Version base;
  private final String directory;
  private boolean committing;

  /** Does the work of a transaction. */
  public interface Work<T> {
    T apply(Transaction transaction) throws IOException;
  }

  private Transaction(StateStore store) throws IOException {
    this.store = store;
    this.base = store.base();
    this.directory = ManifestLog.workName("parts", base.number() + 1);
  }

  /** Does work on the current version of a state that exists. */
  public static <T> T on(StateStore store, Work<T> work) throws IOException {
    try (Transaction transaction = new Transaction(store)) {
      try {
        return work.apply(transaction);
      } catch (Exception e) {
        // A change that came first deletes this one's files, which looks like any other failure.
        if (!transaction.committing
            && store
                .current()
                .filter(now -> now.number() > transaction.base.number())
                .isPresent()) {
          throw transaction.conflict();
        }
        throw e;
      }
    }
  }

  /** Lets the keys of a run count as new again. */
  public static void forget(StateStore store, int run) throws IOException {
    on(store, transaction -> transaction.commit(transaction.state().without(run, store.name())));
  }

  public State state() {
    return base.state();
  }

  /** Returns the directory, within the state, for new shard files. */
  public String directory() {
    return directory;
  }

  /** Commits a change that has no output. */
  public State commit(State next) throws IOException {
    prepare(next);
    if (!store.commit(base, next)) {
      throw conflict();
    }
    return next;
  }

  /** Commits the last run of a state together with its output. */
  public void commit(State next, Output output) throws IOException {
    prepare(next);
    if (!store.commit(base, next, output)) {
      throw conflict();
    }
  }

  /**
   * Checks that shard files are there and have their size. Their content is verified as it is read.
   */
  public void requirePresent(List<ShardFile> files) throws IOException {
    Path root = store.root();
    FileSystem system = Locations.fileSystem(root, store.conf());
    Map<String, Long> sizes = new HashMap<>();
    Set<String> listed = new HashSet<>();
    for (ShardFile shardFile : files) {
      Path directory = new Path(root, shardFile.file()).getParent();
      if (listed.add(directory.getName()) && system.exists(directory)) {
        for (FileStatus file : system.listStatus(directory)) {
          sizes.put(directory.getName() + "/" + file.getPath().getName(), file.getLen());
        }
      }
      Long size = sizes.get(shardFile.file());
      if (size == null || size != shardFile.bytes()) {
        throw ShardFiles.damaged(
            root,
            shardFile,
            size == null ? "is missing" : "has " + size + " bytes, not " + shardFile.bytes());
      }
    }
  }

  /** Deletes the new shard files, unless a manifest may list them. */
  @Override
  public void close() throws IOException {
    if (!committing) {
      Locations.fileSystem(store.root(), store.conf())
          .delete(new Path(store.root(), directory), true);
    }
  }

  private void prepare(State next) throws IOException {
    // An executor with a disk of its own would have written where the driver cannot see.
    requirePresent(
        next.files().stream().filter(file -> file.file().startsWith(directory)).toList());
    Disk.sync(new Path(store.root(), directory));
    committing = true;
  }

  private IOException conflict() {
    return new IOException(
        "another run changed the state %s meanwhile, so this one was dropped; run it again"
            .formatted(store.name()));
  }
}
