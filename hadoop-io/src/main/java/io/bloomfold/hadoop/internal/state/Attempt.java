package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.state.model.Expiry;
import io.bloomfold.hadoop.internal.state.model.Run;
import io.bloomfold.hadoop.internal.state.model.State;
import io.bloomfold.hadoop.internal.state.store.RunArchives;
import io.bloomfold.hadoop.internal.state.store.Transaction;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The steps of one batch within a transaction, from which each kind of run is made. */
final class Attempt {
  final Transaction transaction;
  final State stored;

  /** The run that this call has finished before its own work, if any. */
  final @Nullable Run resumed;

  private final Engine engine;
  private final StateBatch batch;
  private final RunOptions options;
  private final RunArchives log;
  private StateBatch.@Nullable Totals totals;

  /** A run that has been decided, and is not yet committed. */
  record Decided(Decision decision, Run run) {}

  Attempt(
      Transaction transaction,
      State stored,
      @Nullable Run resumed,
      Engine engine,
      StateBatch batch,
      RunOptions options) {
    this.transaction = transaction;
    this.stored = stored;
    this.resumed = resumed;
    this.engine = engine;
    this.batch = batch;
    this.options = options;
    this.log = new RunArchives(transaction.files());
  }

  /** Returns the digest of the batch's keys, which are read on the first call. */
  String identity() throws IOException {
    return totals().identity();
  }

  /** Returns whether a run had this batch's keys and, if it noted them, its rows without a key. */
  boolean isBatchOf(Run run) throws IOException {
    return run.batch().equals(identity()) || run.batch().equals(totals().identityWithKeyless());
  }

  /** Returns the latest run with a token or a name. */
  Optional<Run> runNamed(String name) throws IOException {
    return log.named(stored, name).stream().reduce((earlier, later) -> later);
  }

  /** Returns the latest run with an output. */
  Optional<Run> lastTo(String output) throws IOException {
    return log.lastTo(stored.runs(), output);
  }

  /** Returns the run with a batch id, and refuses one that had other keys. */
  Optional<Run> runWithId(@Nullable String batchId) throws IOException {
    Optional<Run> earlier =
        batchId == null ? Optional.empty() : runNamed(Run.nameOf(batchId, "", ""));
    if (earlier.isPresent() && !earlier.get().batch().equals(identity())) {
      throw new IOException(
          "run %s had the batch id \"%s\" and other keys; give each batch an id of its own"
              .formatted(earlier.get().id(), batchId));
    }
    return earlier;
  }

  /** Has the batch choose the rows that an earlier run output. */
  void repeat(Run earlier) throws IOException {
    long found = decide(stored, ShardTask.Action.REPEAT, earlier.id()).report().chosenKeys();
    if (found != earlier.counts().newRows()) {
      throw new IOException(
          "run %s cannot be repeated: %s of its keys have been forgotten since"
              .formatted(earlier.id(), earlier.counts().newRows() - found));
    } else if (earlier.counts().keyless() < totals().keyless()) {
      batch.dropKeyless();
    }
  }

  /** Has the batch choose its new rows for an output of its own, and writes their keys. */
  Decided decideNew(String output, @Nullable String batchId) throws IOException {
    return decideNew(unblocked(), output, batchId, identity(), true);
  }

  /**
   * Does the same for an output that takes the rows of many runs. A batch without an id is known
   * there by its content, so that a repeat of it does not add its rows without a key again.
   */
  Decided decideToAdd(String output, @Nullable String batchId) throws IOException {
    if (batchId != null) {
      return decideNew(output, batchId);
    }
    State now = unblocked();
    String content = totals().identityWithKeyless();
    List<Run> earlier = log.named(now, Run.nameOf(null, output, content));
    boolean withKeyless = earlier.stream().allMatch(run -> run.counts().keyless() == 0);
    Decided decided = decideNew(now, output, null, content, withKeyless);
    if (!withKeyless) {
      batch.dropKeyless();
    }
    if (decided.run.counts().rowsOut() == 0) {
      earlier.stream().filter(run -> run.counts().rowsOut() > 0).forEach(this::tellOfRepeat);
    }
    return decided;
  }

  /** An empty output in the place of one that was moved away would pass for the real one. */
  void requireNotWrittenBefore(Decided decided) throws IOException {
    Run now = decided.run;
    if (now.counts().newRows() > 0) {
      return;
    }
    String name = Run.nameOf(now.batchId(), now.output(), now.batch());
    for (Run run : log.named(decided.decision.state(), name)) {
      if (run.counts().newRows() > 0) {
        throw new IOException(
            "run %s already wrote this input's new rows to %s, which is gone; forget that run to get them again"
                .formatted(run.id(), run.output()));
      }
    }
  }

  private void tellOfRepeat(Run earlier) {
    options
        .warnings()
        .accept(
            "run %s already gave this input's rows to %s; %s"
                .formatted(
                    earlier.id(),
                    earlier.output().equals("-") ? "standard output" : earlier.output(),
                    stored.settings().exact()
                        ? "to get them again, forget that run and repeat this one"
                        : "an approximate state gives rows again only for a batch that had an id"));
  }

  private Decided decideNew(
      State now, String output, @Nullable String batchId, String content, boolean withKeyless)
      throws IOException {
    boolean renews = now.expiry().retention().sinceLastSeen();
    int id = now.runs().next();
    Decision decision =
        decide(now, renews ? ShardTask.Action.RECORD_AND_RENEW : ShardTask.Action.RECORD, id);
    return new Decided(
        decision,
        new Run(
            id,
            UUID.randomUUID().toString(),
            now.expiry().time(),
            output,
            content,
            batchId,
            decision.counts(withKeyless),
            transaction.files().traffic()));
  }

  /**
   * Returns the state that has a run. Its time is taken again, so that it is that of the commit.
   */
  State with(Decision decision, Run decided) throws IOException {
    State next = decision.compacted(new Compaction(transaction, engine));
    Expiry expiry = next.expiry().at(options.millis(), options.clock() != null);
    Run run = decided.committed(expiry.time(), transaction.files().traffic());
    return next.with(expiry)
        .with(log.add(next.runs().after(expiry.horizon()), run, transaction::newName));
  }

  /** Commits that the batch's keys count as new, and returns how many did not. */
  long forgetKeys() throws IOException {
    if (!stored.settings().exact()) {
      throw new IOException(
          Locations.display(transaction.files().root())
              + " is approximate, so it has no keys to forget");
    }
    requireFinished();
    Decision decision = decide(stored, ShardTask.Action.FORGET, stored.runs().next() - 1);
    transaction.commit(decision.compacted(new Compaction(transaction, engine)));
    return decision.report().chosenKeys();
  }

  private State unblocked() throws IOException {
    requireFinished();
    return options.current(stored, transaction.files());
  }

  /** The keys of an unfinished run count as seen, so going on without it would lose its rows. */
  private void requireFinished() throws IOException {
    Run run = stored.runs().unfinished();
    if (run != null) {
      throw new IOException(
          "run %s is recorded, but has not finished adding its rows to %s; wait for it, run its batch again, or forget it"
              .formatted(run.id(), run.output()));
    }
  }

  private Decision decide(State state, ShardTask.Action action, int run) throws IOException {
    return Decision.of(
        state, batch, totals(), action, run, transaction.newName(), engine, transaction.files());
  }

  private StateBatch.Totals totals() throws IOException {
    if (totals == null) {
      totals = batch.read(stored.settings());
    }
    return totals;
  }
}
