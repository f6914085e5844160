package io.bloomfold.spark.internal.dedup;

import java.io.Serializable;

/** Hears what the tasks of a dedup have done. A task that runs again reports again. */
public interface Progress extends Serializable {
  /** A partition has sent this many of its rows to the exact comparison. */
  void compared(int partition, long rows);

  /** The second pass has let some of a partition's rows through, and has held the others back. */
  default void passed(int partition, long kept, long dropped) {}
}
