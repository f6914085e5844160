package io.bloomfold.hadoop.internal.state.keys;

import java.io.IOException;

/** Reads a key file's entries in order: all within some hashes, and perhaps a few around them. */
interface EntryReader {
  /** Points an entry at the next, and returns whether there is one. */
  boolean next(Entry into) throws IOException;
}
