package io.bloomfold.spark.internal.join;

import java.util.Optional;
import java.util.OptionalLong;

/**
 * A caller's choices. An empty one is left to the planner.
 *
 * @param bothWays whether the keys that pass always make a reverse filter, even of a preserved side
 */
public record JoinSettings(
    Optional<Boolean> filterLeft,
    double fpp,
    OptionalLong expectedKeys,
    Optional<Boolean> bitmap,
    double maxPassRate,
    boolean forced,
    boolean bothWays) {
  /** Filters the right side by the left, and then the left by what passes. */
  public static JoinSettings bothWays(double fpp) {
    return new JoinSettings(
        Optional.of(false), fpp, OptionalLong.empty(), Optional.empty(), 1, false, true);
  }
}
