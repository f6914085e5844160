package io.bloomfold.spark.internal.probe;

import java.io.Serializable;

/** The handle of a join's filter that has been broadcast. */
public interface SentKeys extends Serializable {
  /** Fetches the filter, in a task. */
  KeySet load();

  long bytes();
}
