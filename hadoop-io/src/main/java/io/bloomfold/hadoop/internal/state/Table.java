package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.state.model.Run;
import java.io.IOException;

/** A place that takes the rows of many runs, and those of each run once. */
public interface Table {
  /** Returns its name as a user would write it. */
  String name();

  /** Does what can be done before a run is recorded. A failure leaves the state as it was. */
  void prepare(Run run) throws IOException;

  /**
   * Adds the rows of a run that is recorded.
   *
   * @param again whether an earlier attempt may have added some or all of them
   */
  void append(Run run, boolean again) throws IOException;

  /** Removes what {@link #prepare} made, once the run has finished or can never count. */
  default void cleanUp(Run run) throws IOException {}
}
