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
 * @param warnings takes what the user should know, and does not stop the run
 */
public record RunOptions(
    @Nullable Retention retention,
    @Nullable Clock clock,
    @Nullable String batchId,
    Consumer<String> warnings) {
  /** Clocks of different machines differ by less, and that is not worth a warning. */
  private static final Duration SKEW = Duration.ofMinutes(5);

  public RunOptions with(Retention other) {
    return new RunOptions(other, clock, batchId, warnings);
  }

  public RunOptions with(Clock other) {
    return new RunOptions(retention, other, batchId, warnings);
  }

  public RunOptions withBatchId(String other) {
    return new RunOptions(retention, clock, other, warnings);
  }

  public RunOptions withWarnings(Consumer<String> other) {
    return new RunOptions(retention, clock, batchId, other);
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
          "a state's time never goes back, so this run counts as one at %s, and not at %s"
              .formatted(Instant.ofEpochMilli(expiry.time()), Instant.ofEpochMilli(now)));
    }
    return state.with(
        expiry.after(new RunArchives(files).lastRunUpTo(state.runs(), expiry.cutoff())));
  }
}
