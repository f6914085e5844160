package io.bloomfold.hadoop.internal.state.model;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.bloomfold.hadoop.internal.state.keys.Traffic;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One recorded run.
 *
 * @param token is also in the output, and so tells which run wrote that. It may end in a locator.
 * @param time in milliseconds since 1970
 * @param batch a digest of the input's keys, in any order, and then perhaps one of its rows without
 *     a key
 * @param batchId the caller's name for the batch
 * @param traffic up to its commit
 */
public record Run(
    int id,
    String token,
    long time,
    String output,
    String batch,
    @JsonSetter(nulls = Nulls.SET) @Nullable String batchId,
    Counts counts,
    Traffic traffic) {
  /**
   * What became of a run's rows. Those without a key are output too, beside the new ones.
   *
   * @param expectedLost the new keys that an approximate run is likely to have taken for seen
   */
  public record Counts(
      long rows, long newRows, long seenBefore, long keyless, long unparsed, double expectedLost) {
    public long rowsOut() {
      return newRows + keyless;
    }
  }

  /** Returns the name under which a repeat of a run finds it. */
  public static String nameOf(@Nullable String batchId, String output, String batch) {
    return batchId != null ? "id " + batchId : "batch " + batch + " " + output;
  }

  /** Returns its token and its name. */
  public List<String> names() {
    return List.of(token, nameOf(batchId, output, batch));
  }

  /** Returns whether it had an output and a batch id, or none. */
  public boolean wentTo(String place, @Nullable String id) {
    return output.equals(place) && Objects.equals(batchId, id);
  }

  /** Returns what its output noted in the token, so that a later process can find its rows. */
  public Optional<String> locator() {
    int at = token.indexOf('@');
    return at < 0 ? Optional.empty() : Optional.of(token.substring(at + 1));
  }

  public Run withLocator(String locator) {
    return new Run(id, token + "@" + locator, time, output, batch, batchId, counts, traffic);
  }

  public Run committed(long at, Traffic all) {
    return new Run(id, token, at, output, batch, batchId, counts, all);
  }
}
