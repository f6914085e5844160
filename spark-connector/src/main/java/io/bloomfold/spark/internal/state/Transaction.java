package io.bloomfold.spark.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomfold.hadoop.internal.files.Disk;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.StagedOutput;
import io.bloomfold.spark.internal.state.State.Run;
import io.bloomfold.spark.internal.state.StateDirectory.Version;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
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
 * <p>The rename decides. Whoever finds a pending run first takes its draft away, so that it can no
 * longer be published, and then completes the run or drops it. So the state never has a key whose
 * output was not published, and never lacks one whose output was.
 */
public final class Transaction implements Closeable {
  /** The file in an output that holds its run's token. */
  private static final String MARKER = "_bloomfold-run";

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

  /** Returns the run whose output is in a directory, or null. */
  public @Nullable Run runAt(Path output) throws IOException {
    String token = token(output, directory.conf());
    return state.runs().stream().filter(run -> run.token().equals(token)).findAny().orElse(null);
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
      output.seal(MARKER, lastToken(next));
      pending =
          new Manifest.Pending(
              next, output.draft().toUri().toString(), output.target().toUri().toString());
    }
    claim(new Manifest(state, pending), next);
    try {
      publisher.publish();
      Disk.sync(output.target());
    } catch (IOException e) {
      throw directory.isSuperseded(base + 1) ? conflict() : e;
    }
    if (directory.commit(base + 2, new Manifest(next, null))) {
      directory.cleanUp(base + 2, next);
    } else if (read(directory).runs().stream()
        .noneMatch(run -> run.token().equals(lastToken(next)))) {
      throw conflict();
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
    Configuration conf = directory.conf();
    Path draft = pending.draft() == null ? null : new Path(URI.create(pending.draft()));
    if (draft != null) {
      StagedOutput.withdraw(draft, conf);
    }
    State state = outcome(version.manifest(), conf);
    if (directory.commit(version.generation() + 1, new Manifest(state, null))) {
      directory.cleanUp(version.generation() + 1, state);
      if (draft != null) {
        StagedOutput.discardWithdrawn(draft, conf);
      }
    }
  }

  private static State outcome(Manifest manifest, Configuration conf) throws IOException {
    Manifest.Pending pending = manifest.pending();
    if (pending == null || pending.draft() == null) {
      return manifest.state();
    }
    Path draft = new Path(URI.create(pending.draft()));
    // The output may have been moved on already, or the stage cleared away.
    boolean published =
        !StagedOutput.isUnpublished(draft, conf)
            && (StagedOutput.leftSealedStage(draft, conf)
                || lastToken(pending.next())
                    .equals(token(new Path(URI.create(pending.output())), conf)));
    return published ? pending.next() : manifest.state();
  }

  private static String lastToken(State state) {
    return state.runs().get(state.runs().size() - 1).token();
  }

  private static String token(Path output, Configuration conf) throws IOException {
    Path marker = new Path(output, MARKER);
    FileSystem system = Locations.fileSystem(marker, conf);
    if (!system.exists(marker)) {
      return "";
    }
    try (InputStream in = system.open(marker)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private static IOException missing(StateDirectory directory) {
    return new FileNotFoundException(directory.name() + ": there is no dedup state here");
  }
}
