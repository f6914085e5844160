package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import io.bloomfold.hadoop.internal.state.model.Expiry;
import io.bloomfold.hadoop.internal.state.model.Retention;
import io.bloomfold.hadoop.internal.state.model.State;
import io.bloomfold.hadoop.internal.state.store.RunArchives;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a caller says about a run, besides its keys.
 *
 * @param retention null for the state's own
 * @param clock null for the system's
 * @param allowsFuture whether the clock may be far ahead of the system's
 * @param warnings takes what the user should know, and does not stop the run
 */
public record RunOptions(
    @Nullable Retention retention,
    @Nullable Clock clock,
    boolean allowsFuture,
    @Nullable String batchId,
    Consumer<String> warnings) {
  /** Clocks of different machines differ by less, and that is not worth a warning. */
  private static final Duration SKEW = Duration.ofMinutes(5);

  /** Allows for any time zone, and for a batch that is dated by the end of its day. */
  private static final Duration MOST_AHEAD = Duration.ofDays(1);

  public RunOptions with(Retention other) {
    return new RunOptions(other, clock, allowsFuture, batchId, warnings);
  }

  public RunOptions with(Clock other) {
    return new RunOptions(retention, other, allowsFuture, batchId, warnings);
  }

  public RunOptions allowingFuture() {
    return new RunOptions(retention, clock, true, batchId, warnings);
  }

  public RunOptions withBatchId(String other) {
    return new RunOptions(retention, clock, allowsFuture, other, warnings);
  }

  public RunOptions withWarnings(Consumer<String> other) {
    return new RunOptions(retention, clock, allowsFuture, batchId, other);
  }

  /** Refuses a time in the future, since one wrong digit of a year would expire every key. */
  void requireNotFuture() {
    if (!allowsFuture && millis() - System.currentTimeMillis() > MOST_AHEAD.toMillis()) {
      throw new IllegalArgumentException(
          "the time %s is more than a day ahead of this machine's clock, so keys would expire early; correct it, or allow it with --allow-future-time, allowingFutureTime(), or allow_future_time=True in Python"
              .formatted(Instant.ofEpochMilli(millis())));
    }
  }

  long millis() {
    return clock == null ? System.currentTimeMillis() : clock.millis();
  }

  /** Returns a state as it is now: with this retention, and without what has expired. */
  State current(State state, StateFiles files) throws IOException {
    long now = millis();
    Expiry expiry = state.expiry().at(now, clock != null);
    if (retention != null && !retention.equals(expiry.retention())) {
      if (state.hasSettings()) {
        warnings.accept(
            "the state's retention was %s, and this run takes %s"
                .formatted(expiry.retention(), retention));
      }
      expiry = expiry.with(retention);
    }
    if (expiry.time() - now > SKEW.toMillis()) {
      warnings.accept(
          "a run never sets a state's time back, so this one counts as one at %s, and not at %s; if the state's time is wrong, \"bloomfold state rewind\" or rewind() sets it back"
              .formatted(Instant.ofEpochMilli(expiry.time()), Instant.ofEpochMilli(now)));
    }
    return state.with(
        expiry.after(new RunArchives(files).lastRunUpTo(state.runs(), expiry.cutoff())));
  }
}
