package io.bloomfold.hadoop.internal.state;

import java.util.OptionalDouble;

/** What a run asks a state to keep. */
public sealed interface Mode {
  /** The keys themselves. */
  record Exact() implements Mode {}

  /** Only hashes, with a given rate or else the state's own. */
  record Approximate(OptionalDouble fpp) implements Mode {}
}
