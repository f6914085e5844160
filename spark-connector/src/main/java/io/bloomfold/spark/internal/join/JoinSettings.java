package io.bloomfold.spark.internal.join;

import org.jspecify.annotations.Nullable;

/**
 * A caller's choices. Null leaves one to the planner.
 *
 * @param filterLeft whether the left side is the one to filter
 */
public record JoinSettings(
    @Nullable Boolean filterLeft,
    double fpp,
    @Nullable Long expectedKeys,
    @Nullable Boolean bitmap,
    double maxPassRate,
    boolean forced) {
  public static final JoinSettings DEFAULT = new JoinSettings(null, 0.01, null, null, 0.7, false);
}
