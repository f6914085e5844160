package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.files.DirectoryOutput;
import io.bloomfold.hadoop.internal.files.Output;
import io.bloomfold.hadoop.internal.state.model.Run;
import io.bloomfold.hadoop.internal.state.model.State;
import io.bloomfold.hadoop.internal.state.store.DirectoryStore;
import io.bloomfold.hadoop.internal.state.store.DirectoryStore.Version;
import io.bloomfold.hadoop.internal.state.store.Transaction;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.util.functional.InvocationRaisingIOE;
import org.jspecify.annotations.Nullable;

/**
 * The commit of a run together with its rows, which rolls forward.
 *
 * <ol>
 *   <li>The rows are written to a draft, which is sealed.
 *   <li>The intent is committed: a version that has the run's keys, and in which it is unfinished.
 *   <li>The rows are published, by steps that may be repeated.
 *   <li>The end is committed.
 * </ol>
 *
 * <p>No row is visible before step 2, and no new run starts from a version that has an unfinished
 * one. So a key is recorded if and only if its row is published, or will be before any later row.
 * For example, if Monday's run is killed in step 3, Tuesday's first does steps 3 and 4 for it.
 */
record RunCommit(DirectoryStore store, RunOptions options) {
  /** Commits a run whose rows are in the draft of a new directory. */
  Run toDirectory(Attempt attempt, Attempt.Decided decided, DirectoryOutput output)
      throws IOException {
    State next = attempt.with(decided.decision(), decided.run().withLocator(output.id()));
    Run run = next.runs().last();
    output.seal(run.token(), attempt.transaction::fence);
    try {
      commitIntent(attempt, next);
    } catch (Transaction.Conflict e) {
      throw output.abort(e);
    } catch (IOException e) {
      throw output.halfway(e);
    }
    return finish(run, draft(run).orElseThrow()::publish);
  }

  /** Commits a run whose rows are added to those of other runs. */
  Run toTable(Attempt attempt, Attempt.Decided decided, AppendTarget table) throws IOException {
    State next;
    try {
      Run prepared = table.prepare(decided.run(), attempt.lastTo(table.name()));
      next = attempt.with(decided.decision(), prepared);
    } catch (Exception e) {
      cleanUp(decided.run());
      throw e;
    }
    try {
      commitIntent(attempt, next);
    } catch (Transaction.Conflict e) {
      cleanUp(decided.run());
      throw e;
    }
    Run run = next.runs().last();
    return finish(run, () -> table.append(run, false));
  }

  /**
   * Commits a run whose rows go to a stream. No other run could print them there, so its intent has
   * no keys, and a run that stops leaves nothing to finish.
   */
  Run toStream(Attempt attempt, Attempt.Decided decided, Output output) throws IOException {
    State next = attempt.with(decided.decision(), decided.run());
    attempt.transaction.fence();
    output.publish();
    return attempt.transaction.commit(next).runs().last();
  }

  /**
   * Finishes another process's run, unless that needs its batch. A table of a catalog has no draft,
   * so such a run is finished only if the table has its rows already.
   *
   * @param table the one that this process can ask, if any
   */
  Optional<Run> resume(Run run, @Nullable AppendTarget table) throws IOException {
    Optional<SealedDraft> draft = draft(run);
    if (draft.isPresent()) {
      return Optional.of(finish(run, draft.get()::publish));
    }
    boolean appended = table != null && table.name().equals(run.output()) && table.has(run);
    return appended ? Optional.of(commitEnd(run)) : Optional.empty();
  }

  /** Publishes the rows of an unfinished run, and commits its end. */
  Run finish(Run run, InvocationRaisingIOE publication) throws IOException {
    try {
      publication.apply();
    } catch (IOException e) {
      // Another process may have done the work, and removed the draft.
      State now = store.existing().state();
      if (run.equals(now.runs().unfinished()) || !store.has(now, run)) {
        throw e;
      }
    }
    Run finished = commitEnd(run);
    cleanUp(run);
    return finished;
  }

  /** Deletes the staging directory of a run that has finished, or can never count. */
  void cleanUp(Run run) throws IOException {
    Optional<SealedDraft> draft = draft(run);
    if (draft.isPresent()) {
      draft.get().delete();
    }
  }

  private static void commitIntent(Attempt attempt, State next) throws IOException {
    attempt.transaction.commit(next.with(next.runs().withLastUnfinished()));
  }

  /**
   * Records that a run has finished. Its keys' age counts from now, which may be long after it was
   * recorded. Only maintenance can come between its two commits, so this tries until it wins.
   */
  private Run commitEnd(Run run) throws IOException {
    for (Version base = store.base(null);
        run.equals(base.state().runs().unfinished());
        base = store.base(null)) {
      State state =
          base.state().with(base.state().expiry().at(options.millis(), options.clock() != null));
      Run finished = run.committed(state.expiry().time(), run.traffic());
      if (store.commit(base, state.with(state.runs().finishedAs(finished)))) {
        return finished;
      }
    }
    return run;
  }

  private Optional<SealedDraft> draft(Run run) throws IOException {
    return SealedDraft.of(run, store.files().conf());
  }
}
