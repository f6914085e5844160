package io.bloomfold.spark.internal.join;

import java.util.Optional;
import java.util.OptionalLong;

/** A caller's choices. An empty one is left to the planner. */
public record JoinSettings(
    Optional<Boolean> filterLeft,
    double fpp,
    OptionalLong expectedKeys,
    Optional<Boolean> bitmap,
    double maxPassRate,
    boolean forced) {}
