package io.bloomfold.spark.internal.state;

import static java.util.Objects.requireNonNull;

import io.bloomfold.hadoop.internal.files.Disk;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.StagedOutput;
import io.bloomfold.hadoop.internal.files.Workspace;
import io.bloomfold.spark.internal.state.State.Run;
import io.bloomfold.spark.internal.state.StateDirectory.Version;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * One change of a state. A run commits in four steps: it writes its parts and its output's draft,
 * creates a manifest in which it is pending, renames the draft, and creates the final manifest.
 *
 * <p>The final manifest decides. Whoever finds a pending run first takes its draft away, and then
 * counts the run only if all of its output was published. A run that does not count has its output
 * removed. So the state never has a key whose row was not published.
 */
public final class Transaction implements Closeable {
  private final StateDirectory directory;
  private final long base;
  private final State state;
  private final String parts;
  private boolean partsAreListed;

  /** Makes an output visible. */
  public interface Publisher {
    void publish() throws IOException;
  }

  /** Does the work of a transaction. */
  public interface Work<T> {
    T run(Transaction transaction) throws IOException;
  }

  private Transaction(StateDirectory directory, long base, State state) {
    this.directory = directory;
    this.base = base;
    this.state = state;
    this.parts = StateDirectory.workName("parts", base + 1);
  }

  /**
   * Runs work on the latest generation.
   *
   * @param settings those of a run, which may start the state; null for work on one that exists
   */
  public static <T> T run(StateDirectory directory, @Nullable Settings settings, Work<T> work)
      throws IOException {
    Version version = settled(directory, settings);
    State state = version.manifest().state();
    if (settings != null && state.nextRun() == 1) {
      state = State.empty(settings);
    } else if (settings != null) {
      state.settings().requireSame(settings, directory.name());
    }
    try (Transaction transaction = new Transaction(directory, version.generation(), state)) {
      try {
        return work.run(transaction);
      } catch (Exception e) {
        // The winner's clean-up takes files away, which looks like any other failure.
        if (!transaction.partsAreListed && directory.isSuperseded(version.generation())) {
          throw transaction.conflict();
        }
        throw e;
      }
    }
  }

  /** Returns the state as it is now, or null if there is none, and changes nothing. */
  public static @Nullable State peek(StateDirectory directory) throws IOException {
    Version version = directory.latest();
    return version == null ? null : outcome(version.manifest(), directory.conf());
  }

  /** Returns the state as it is now, and changes nothing. */
  public static State read(StateDirectory directory) throws IOException {
    State state = peek(directory);
    if (state == null) {
      throw missing(directory);
    }
    return state;
  }

  /** Lets the keys of a run count as new again. */
  public static void forget(StateDirectory directory, int run) throws IOException {
    run(
        directory,
        null,
        transaction -> {
          State state = transaction.state;
          if (!state.settings().exact()) {
            throw new IOException(
                directory.name() + " is approximate, so it has no keys to forget");
          } else if (!state.runIds().contains(run)) {
            throw new IOException(
                directory.name()
                    + " has no run "
                    + run
                    + "; \"bloomfold state show\" lists its runs");
          }
          return transaction.commit(state.without(run));
        });
  }

  public State state() {
    return state;
  }

  /** Returns the directory, within the state, for new parts. */
  public String partsDirectory() {
    return parts;
  }

  public void requirePresent(List<State.Part> listed) throws IOException {
    directory.requirePresent(listed);
  }

  /** Returns the run whose output is in a directory, or null. That output is marked whole. */
  public @Nullable Run runAt(Path output) throws IOException {
    FileSystem system = Locations.fileSystem(output, directory.conf());
    String token = Workspace.tokenAt(output, system);
    Run found =
        state.runs().stream().filter(run -> run.token().equals(token)).findAny().orElse(null);
    if (found != null) {
      for (Workspace workspace : Workspace.interrupted(output, system)) {
        workspace.finish();
      }
    }
    return found;
  }

  /** Commits a change that has no output. */
  public State commit(State next) throws IOException {
    claim(new Manifest(next, null), next);
    directory.cleanUp(base + 1, next);
    return next;
  }

  /** Commits the last run of a state together with its output. */
  public void commit(State next, StagedOutput output, Publisher publisher) throws IOException {
    Manifest.Pending pending = new Manifest.Pending(next, null, null);
    if (!output.isTemporary()) {
      output.seal(lastToken(next));
      pending =
          new Manifest.Pending(
              next, output.draft().toUri().toString(), output.target().toUri().toString());
    }
    claim(new Manifest(state, pending), next);
    try {
      if (output.isTemporary()) {
        publisher.publish();
      } else {
        output.move();
      }
    } catch (IOException e) {
      IOException failure = directory.isSuperseded(base + 1) ? conflict() : e;
      conclude(state, lastToken(next), output, failure);
      return;
    }
    Disk.sync(output.target());
    conclude(next, lastToken(next), output, conflict());
  }

  /** Proposes the final manifest, and makes the output agree with whichever one was created. */
  private void conclude(State proposed, String token, StagedOutput output, IOException failure)
      throws IOException {
    boolean accepted = directory.commit(base + 2, new Manifest(proposed, null));
    State decided = accepted ? proposed : read(directory);
    boolean counts = decided.runs().stream().anyMatch(run -> run.token().equals(token));
    if (counts) {
      output.finish();
    } else {
      output.undo(failure);
    }
    if (accepted) {
      directory.cleanUp(base + 2, proposed);
    }
    if (!counts) {
      throw failure;
    }
  }

  /** Deletes the new parts, unless a manifest may list them. */
  @Override
  public void close() throws IOException {
    if (!partsAreListed) {
      directory.delete(parts);
    }
  }

  private void claim(Manifest manifest, State next) throws IOException {
    // An executor with a disk of its own would have written where the driver cannot see.
    requirePresent(
        Stream.concat(next.filterParts().stream(), next.keyParts().stream())
            .filter(part -> part.file().startsWith(parts))
            .toList());
    Disk.sync(new Path(directory.root(), parts));
    partsAreListed = true;
    if (!directory.commit(base + 1, manifest)) {
      throw conflict();
    }
  }

  private IOException conflict() {
    return new IOException(
        "another run changed the state "
            + directory.name()
            + " meanwhile, so this one was dropped; run it again");
  }

  /** Returns the latest generation, once it exists and has no pending run. */
  private static Version settled(StateDirectory directory, @Nullable Settings settings)
      throws IOException {
    while (true) {
      Version version = directory.latest();
      if (version == null) {
        if (settings == null) {
          throw missing(directory);
        }
        // From here on, parts without a manifest are a sign of damage.
        directory.commit(0, new Manifest(State.empty(settings), null));
      } else if (version.manifest().pending() == null) {
        return version;
      } else {
        settle(directory, version, version.manifest().pending());
      }
    }
  }

  private static void settle(StateDirectory directory, Version version, Manifest.Pending pending)
      throws IOException {
    Workspace workspace = workspace(pending, directory.conf());
    if (workspace != null) {
      workspace.withdraw();
    }
    State state = outcome(version.manifest(), directory.conf());
    boolean counts = state.equals(pending.next());
    // A run that has finished meanwhile has deleted its workspace, and so looks unpublished.
    if (workspace != null && !counts && !directory.isSuperseded(version.generation())) {
      workspace.describeRemains(lastToken(pending.next()));
    }
    if (directory.commit(version.generation() + 1, new Manifest(state, null))) {
      if (workspace != null && counts) {
        workspace.finish();
      } else if (workspace != null) {
        workspace.abandon();
      }
      directory.cleanUp(version.generation() + 1, state);
    }
  }

  private static State outcome(Manifest manifest, Configuration conf) throws IOException {
    Manifest.Pending pending = manifest.pending();
    if (pending == null) {
      return manifest.state();
    }
    Workspace workspace = workspace(pending, conf);
    return workspace != null && workspace.isPublished(lastToken(pending.next()))
        ? pending.next()
        : manifest.state();
  }

  private static @Nullable Workspace workspace(Manifest.Pending pending, Configuration conf)
      throws IOException {
    return pending.draft() == null
        ? null
        : Workspace.of(
            new Path(URI.create(pending.draft())),
            new Path(URI.create(requireNonNull(pending.output()))),
            conf);
  }

  private static String lastToken(State state) {
    return state.runs().get(state.runs().size() - 1).token();
  }

  private static IOException missing(StateDirectory directory) {
    return new FileNotFoundException(directory.name() + ": there is no dedup state here");
  }
}
