package io.bloomfold.internal.format;

import io.bloomfold.internal.table.BlockArray;
import io.bloomfold.internal.table.LongSet;
import java.io.IOException;

/** Where a filter is read from. Each kind reads itself once, and so works on a stream or mapped. */
public interface FrameSource {
  /** Reads the next header. */
  FrameReader open() throws IOException;

  /** Reads the frames after a header, to the end mark, as an array of blocks. */
  BlockArray readBlocks(FrameReader reader, long blocks) throws IOException;

  /** Reads the frames after a header, to the end mark, as an exact set. */
  LongSet readKeys(FrameReader reader) throws IOException;

  /** Returns whether all bytes have been read. */
  boolean isAtEnd() throws IOException;
}
