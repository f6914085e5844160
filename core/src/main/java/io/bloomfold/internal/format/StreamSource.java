package io.bloomfold.internal.format;

import io.bloomfold.internal.table.BlockArray;
import io.bloomfold.internal.table.LongSet;
import java.io.IOException;
import java.io.InputStream;

/** Reads a filter from a stream into the heap. */
public record StreamSource(InputStream in) implements FrameSource {
  @Override
  public FrameReader open() throws IOException {
    return new FrameReader(in);
  }

  @Override
  public BlockArray readBlocks(FrameReader reader, long blocks) throws IOException {
    return BlockArrayReader.read(reader, blocks);
  }

  @Override
  public LongSet readKeys(FrameReader reader) throws IOException {
    LongSet keys = new LongSet();
    for (Frame frame = reader.next(); frame != null; frame = reader.next()) {
      SliceCodec.requireFit(frame, SliceCodec.ALL_KEYS);
      keys.addSlice(frame.index(), SliceCodec.positions(frame));
    }
    return keys;
  }

  @Override
  public boolean isAtEnd() throws IOException {
    return in.read() < 0;
  }
}
