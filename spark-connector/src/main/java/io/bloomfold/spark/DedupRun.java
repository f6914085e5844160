package io.bloomfold.spark;

import io.bloomfold.hadoop.internal.state.State;
import java.time.Instant;

/** One finished run on a {@link DedupState}. */
public final class DedupRun {
  private final State.Run run;
  private final boolean finishedEarlier;

  DedupRun(State.Run run, boolean finishedEarlier) {
    this.run = run;
    this.finishedEarlier = finishedEarlier;
  }

  /** Returns whether the run had finished before the call that gave this, which changed nothing. */
  public boolean finishedEarlier() {
    return finishedEarlier;
  }

  /** Returns the run's number, counted from 1 and never used again. */
  public int id() {
    return run.id();
  }

  /** Returns when the run committed. */
  public Instant time() {
    return Instant.parse(run.time());
  }

  /** Returns where its output was published, or "-" if it was printed. */
  public String output() {
    return run.output();
  }

  /** Returns the rows of its batch. */
  public long rowsIn() {
    return run.counts().rows();
  }

  /** Returns the rows that it output for keys not seen before. */
  public long newRows() {
    return run.counts().newRows();
  }

  /** Returns how many of its distinct keys an earlier run had output. */
  public long seenBefore() {
    return run.counts().seenBefore();
  }

  /** Returns the rows whose key an earlier row of the same batch had. */
  public long duplicates() {
    return rowsIn() - keylessRows() - newRows() - seenBefore();
  }

  /** Returns the rows whose key was null or empty. They were all output too. */
  public long keylessRows() {
    return run.counts().keyless();
  }

  /** Returns the rows whose URL could not be parsed, and so was compared as it is. */
  public long unparsedUrls() {
    return run.counts().unparsed();
  }

  /** Returns how many new keys it is likely to have dropped: 0 in exact mode. */
  public double expectedLost() {
    return run.counts().expectedLost();
  }

  @Override
  public String toString() {
    return "DedupRun[%s: %s new of %s rows, in %s]".formatted(id(), newRows(), rowsIn(), output());
  }
}
