package io.bloomfold.hadoop.internal.jobs;

import java.io.Closeable;
import java.io.IOException;

/** The keys of one split, by their values. */
interface SplitKeys extends Closeable {
  boolean next() throws IOException;

  long value() throws IOException;
}
