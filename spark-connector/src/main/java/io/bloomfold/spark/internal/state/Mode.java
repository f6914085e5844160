package io.bloomfold.spark.internal.state;

import java.util.OptionalDouble;

/** What a run asks a state to keep. */
public sealed interface Mode {
  /** The keys as well as a filter. */
  record Exact() implements Mode {}

  /** Only a filter, with a given rate or else the state's own. */
  record Approximate(OptionalDouble fpp) implements Mode {}
}
