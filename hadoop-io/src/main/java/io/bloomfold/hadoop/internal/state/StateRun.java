package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.files.DirectoryOutput;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.Output;
import io.bloomfold.hadoop.internal.state.model.Run;
import io.bloomfold.hadoop.internal.state.model.Settings;
import io.bloomfold.hadoop.internal.state.model.State;
import io.bloomfold.hadoop.internal.state.store.DirectoryStore;
import io.bloomfold.hadoop.internal.state.store.DirectoryStore.Version;
import io.bloomfold.hadoop.internal.state.store.Transaction;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.ConsumerRaisingIOE;
import org.apache.hadoop.util.functional.FunctionRaisingIOE;
import org.jspecify.annotations.Nullable;

/** One batch against a state. After each call, the batch knows which of its rows were chosen. */
public record StateRun(DirectoryStore store, Engine engine, StateBatch batch, RunOptions options) {
  public StateRun {
    options.requireNotFuture();
  }

  /** A run that counts. If it had finished earlier, the state was not changed now. */
  public record Result(Run run, boolean finishedEarlier) {}

  /**
   * Publishes the batch's new rows and records their keys, both or neither.
   *
   * @param sink writes a run's rows into the output's draft, and may still refuse the run
   */
  public Result publish(Output output, ConsumerRaisingIOE<Run> sink) throws IOException {
    if (output instanceof DirectoryOutput directory) {
      requireApart(directory.target());
    }
    return change(null, attempt -> publish(output, sink, attempt));
  }

  /** Records the batch's new keys, and leaves its rows to the caller. */
  public Result record(String output) throws IOException {
    return change(
        null,
        attempt -> {
          Optional<Run> earlier = attempt.runWithId(options.batchId());
          if (earlier.isPresent()) {
            attempt.repeat(earlier.get());
            return new Result(earlier.get(), true);
          }
          Attempt.Decided decided = attempt.decideNew(output, options.batchId());
          State next = attempt.with(decided.decision(), decided.run());
          return new Result(attempt.transaction.commit(next).runs().last(), false);
        });
  }

  /**
   * Adds the batch's new rows to a table and records their keys, each exactly once.
   *
   * @param idOf gives the batch's id, or null, from the digest of its keys
   */
  public Result append(AppendTarget table, Function<String, @Nullable String> idOf)
      throws IOException {
    if (table instanceof DirectoryTable files) {
      requireApart(files.directory());
    }
    return change(table, attempt -> append(table, idOf.apply(attempt.identity()), attempt));
  }

  /** Has the batch choose its new rows, and changes nothing. */
  public Run.Counts ask() throws IOException {
    Optional<Version> version = store.current();
    State state = checked(version.map(Version::state).orElseGet(this::start));
    StateBatch.Totals totals = batch.read(state.settings());
    while (true) {
      try {
        State live = options.current(state, store.files());
        return Decision.of(live, batch, totals, ShardTask.Action.ASK, 0, "", engine, store.files())
            .counts(true);
      } catch (Exception e) {
        // A run that commits meanwhile deletes the files that it has merged.
        Optional<Version> now = store.current();
        if (now.map(Version::number).equals(version.map(Version::number))) {
          throw e;
        }
        version = now;
        state = checked(now.map(Version::state).orElseGet(this::start));
      }
    }
  }

  /** Lets the batch's keys count as new again, and returns how many had counted as seen. */
  public long forgetKeys() throws IOException {
    if (store.current().filter(now -> now.state().hasSettings()).isEmpty()) {
      throw store.missing();
    }
    return change(null, Attempt::forgetKeys);
  }

  private Result publish(Output output, ConsumerRaisingIOE<Run> sink, Attempt attempt)
      throws IOException {
    if (output instanceof DirectoryOutput directory) {
      Optional<Run> there = attempt.runNamed(directory.token());
      if (there.isPresent()) {
        return published(there.get(), attempt, directory);
      }
    }
    try (Output opened = output.open()) {
      Optional<Run> earlier = attempt.runWithId(options.batchId());
      if (earlier.isPresent()) {
        attempt.repeat(earlier.get());
        sink.accept(earlier.get());
        opened.publish();
        return new Result(earlier.get(), true);
      } else if (opened instanceof DirectoryOutput directory) {
        Attempt.Decided decided = attempt.decideNew(output.name(), options.batchId());
        attempt.requireNotWrittenBefore(decided);
        sink.accept(decided.run());
        return new Result(commit().toDirectory(attempt, decided, directory), false);
      }
      Attempt.Decided decided = attempt.decideToAdd(output.name(), options.batchId());
      sink.accept(decided.run());
      return new Result(commit().toStream(attempt, decided, opened), false);
    }
  }

  private Result append(AppendTarget table, @Nullable String batchId, Attempt attempt)
      throws IOException {
    Optional<Run> earlier = attempt.runWithId(batchId);
    if (earlier.isPresent() && !earlier.get().output().equals(table.name())) {
      throw new IOException(
          "run %s had the batch id \"%s\", and its rows went to %s"
              .formatted(earlier.get().id(), batchId, earlier.get().output()));
    }
    Run resumed = attempt.resumed;
    Run unfinished = attempt.stored.runs().unfinished();
    if (resumed != null && resumed.wentTo(table.name(), batchId) && attempt.isBatchOf(resumed)) {
      return new Result(resumed, false);
    } else if (unfinished != null
        && unfinished.wentTo(table.name(), batchId)
        && unfinished.batch().startsWith(attempt.identity())) {
      attempt.repeat(unfinished);
      return new Result(commit().finish(unfinished, () -> table.append(unfinished, true)), false);
    } else if (earlier.isPresent()) {
      commit().cleanUp(earlier.get());
      return new Result(earlier.get(), true);
    }
    Attempt.Decided decided = attempt.decideToAdd(table.name(), batchId);
    return new Result(commit().toTable(attempt, decided, table), false);
  }

  /** Takes a step on the current version, after what an earlier process has left to be done. */
  private <T> T change(@Nullable AppendTarget table, FunctionRaisingIOE<Attempt, T> step)
      throws IOException {
    Version base = store.base(start());
    if (base.format() == 1 || base.pending() != null) {
      State state = checked(base.state());
      Maintenance maintenance = new Maintenance(store, engine, options);
      Transaction.on(store, base, transaction -> maintenance.commit(transaction, state));
      base = store.base(null);
    }
    Run unfinished = checked(base.state()).runs().unfinished();
    Run resumed = unfinished == null ? null : commit().resume(unfinished, table).orElse(null);
    base = resumed == null ? base : store.base(null);
    State state = checked(base.state());
    return Transaction.on(
        store,
        base,
        transaction ->
            step.apply(new Attempt(transaction, state, resumed, engine, batch, options)));
  }

  private RunCommit commit() {
    return new RunCommit(store, options);
  }

  private State start() {
    return State.empty(asked(Optional.empty()));
  }

  private Settings asked(Optional<Settings> fixed) {
    return batch.rules().settings(fixed, batch.keyType(), batch.keyNames());
  }

  /** Returns a state if it has the batch's settings, or an empty one where no run has fixed any. */
  private State checked(State state) throws IOException {
    if (!state.hasSettings()) {
      return start();
    }
    state.settings().requireSame(asked(Optional.of(state.settings())), store.name());
    return state;
  }

  private void requireApart(Path output) throws IOException {
    Path root = store.files().root();
    if (Locations.isWithin(output, root) || Locations.isWithin(root, output)) {
      throw new IOException(
          "the output %s overlaps the state %s; write it somewhere else"
              .formatted(Locations.display(output), store.name()));
    }
  }

  private Result published(Run earlier, Attempt attempt, DirectoryOutput output)
      throws IOException {
    output.finishEarlier(earlier.token());
    if (!earlier.batch().equals(attempt.identity())) {
      throw new IOException(
          "the output %s holds the rows of run %s, from another input, which no later run would give again; name another output"
              .formatted(output.name(), earlier.id()));
    } else if (earlier.output().equals(output.name())) {
      commit().cleanUp(earlier);
    }
    return new Result(earlier, attempt.resumed == null || attempt.resumed.id() != earlier.id());
  }
}
