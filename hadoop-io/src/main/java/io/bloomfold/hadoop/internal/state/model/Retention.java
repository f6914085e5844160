package io.bloomfold.hadoop.internal.state.model;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * How long a key is remembered.
 *
 * @param sinceLastSeen whether its age counts from the last batch that had it, and not its output
 */
public record Retention(long millis, boolean sinceLastSeen) {
  public static final Retention FOREVER = new Retention(Long.MAX_VALUE, false);

  /** Takes a thousand years or more for ever. */
  public static Retention of(Duration length, boolean sinceLastSeen) {
    if (length.compareTo(Duration.ofMillis(1)) < 0) {
      throw new IllegalArgumentException(
          "a retention must be at least a millisecond, but is " + length);
    }
    return length.compareTo(ChronoUnit.MILLENNIA.getDuration()) >= 0
        ? FOREVER
        : new Retention(length.toMillis(), sinceLastSeen);
  }

  /** Returns the length as the command takes it, such as "30d", or "none". */
  public String length() {
    if (equals(FOREVER)) {
      return "none";
    }
    long[] units = {86_400_000, 3_600_000, 60_000, 1000, 1};
    int unit = 0;
    while (millis % units[unit] != 0) {
      unit++;
    }
    return millis / units[unit] + List.of("d", "h", "m", "s", "ms").get(unit);
  }

  @Override
  public String toString() {
    return length() + (sinceLastSeen ? " since last seen" : "");
  }
}
