package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.state.model.Run;
import io.bloomfold.hadoop.internal.state.model.State;
import io.bloomfold.hadoop.internal.state.store.DirectoryStore;
import io.bloomfold.hadoop.internal.state.store.RunArchives;
import io.bloomfold.hadoop.internal.state.store.Transaction;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import org.apache.hadoop.util.functional.FunctionRaisingIOE;

/** The changes of a state that have no batch. */
public record Maintenance(DirectoryStore store, Engine engine, RunOptions options) {
  public Maintenance {
    options.requireNotFuture();
  }

  /** Merges all key files, and frees what has expired or was forgotten. */
  public void compact() throws IOException {
    change(
        transaction -> {
          State state = transaction.state();
          // The real time would expire all of a backfill.
          boolean backfill = options.clock() == null && state.expiry().givenTime();
          Clock own = Clock.fixed(Instant.ofEpochMilli(state.expiry().time()), ZoneOffset.UTC);
          return rewrite(
              transaction, (backfill ? options.with(own) : options).current(state, store.files()));
        });
  }

  /** Replaces the filters, which are not read and may be damaged. */
  public void rebuild() throws IOException {
    change(
        transaction -> {
          if (!transaction.state().settings().exact()) {
            throw new IOException(
                store.name()
                    + " is approximate, so it has no keys to rebuild from; compact it to replace the filters of its hashes");
          }
          return rewrite(transaction, transaction.state());
        });
  }

  /** Lets the keys of a run count as new again. */
  public void forget(int run) throws IOException {
    change(
        transaction -> {
          State state = transaction.state();

          Run unfinished = state.runs().unfinished();
          if (!state.settings().exact() && (unfinished == null || unfinished.id() != run)) {
            throw new IOException(store.name() + " is approximate, so it has no keys to forget");
          } else if (log().all(state).stream().noneMatch(other -> other.id() == run)) {
            throw new IOException(
                "%s has no run %s; \"bloomfold state show\" lists its runs"
                    .formatted(store.name(), run));
          }
          return commit(
              transaction,
              state
                  .with(log().remove(state.runs(), run, transaction::newName))
                  .with(state.keys().without(run)));
        });
  }

  /**
   * Sets the state's time back to now, and with it the time of each run that is later. Keys that
   * have expired stay so.
   */
  public void rewind() throws IOException {
    change(
        transaction -> {
          State state = transaction.state();
          long now = options.millis();
          if (state.expiry().time() <= now) {
            options
                .warnings()
                .accept("the state's time is not later than that, so nothing changed");
            return state;
          }
          return commit(
              transaction,
              state
                  .with(log().backTo(state.runs(), now, transaction::newName))
                  .withEachSegment(segment -> segment.backTo(now))
                  .with(state.expiry().backTo(now, options.clock() != null)));
        });
  }

  /** Commits a change that keeps the key files, unless they must be upgraded. */
  State commit(Transaction transaction, State next) throws IOException {
    return transaction.format() == 1 ? rewrite(transaction, next) : transaction.commit(next);
  }

  /**
   * Commits a state with all of its keys rewritten. For one of format 1 this is the upgrade, which
   * like any commit happens wholly or not at all.
   */
  private State rewrite(Transaction transaction, State state) throws IOException {
    if (transaction.format() == 1) {
      options
          .warnings()
          .accept(
              "the state %s is being upgraded to format 2, which earlier releases cannot open"
                  .formatted(store.name()));
    }
    State merged = new Compaction(transaction, engine).all(state);
    return transaction.commit(merged.with(log().archiveOlder(merged.runs(), transaction::newName)));
  }

  private RunArchives log() {
    return new RunArchives(store.files());
  }

  private void change(FunctionRaisingIOE<Transaction, State> work) throws IOException {
    Transaction.on(store, store.base(null), work);
  }
}
