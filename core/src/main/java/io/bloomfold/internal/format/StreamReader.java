package io.bloomfold.internal.format;

import io.bloomfold.FilterFormatException;
import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.table.BlockArray;
import io.bloomfold.internal.table.LongSet;
import io.bloomfold.internal.table.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/** Reads a filter from a stream into the heap. */
public final class StreamReader extends FrameReader {
  /**
   * The full size is allocated once a sixteenth of it has arrived, so a damaged header cannot claim
   * the heap.
   */
  private static final int SHARE = 16;

  /** Every payload is copied from the stream into this one buffer. */
  private ByteBuffer buffer = Records.allocate(0);

  public StreamReader(InputStream in) {
    super(in, true);
  }

  /**
   * Reads an array of blocks without trusting the size in its header. Frames are held as they came
   * until they amount to a share of that size, or until the end mark shows that they are whole.
   */
  @Override
  public BlockArray readBlocks(long blocks) throws IOException {
    requireWithinLimit(blocks);
    long bytes = blocks * Block.BYTES;
    Deque<Frame> held = new ArrayDeque<>();
    long heldBytes = 0;
    Frame frame = next();
    for (; frame != null && heldBytes + frame.payload().limit() < bytes / SHARE; frame = next()) {
      SliceCodec.requireFit(frame, blocks);
      if (frame.encoding() == SliceCodec.WORDS && bytes > heap()) {
        throw tooLarge(blocks, "the heap of " + heap() + " bytes; raise -Xmx");
      }
      held.add(copy(frame));
      heldBytes += frame.payload().limit();
    }
    BlockArray array = new BlockArray(blocks);
    if (frame != null) {
      array.makeDense();
    }
    while (!held.isEmpty()) {
      store(held.remove(), array);
    }
    for (; frame != null; frame = next()) {
      store(frame, array);
    }
    return array;
  }

  @Override
  public LongSet readKeys() throws IOException {
    LongSet keys = new LongSet();
    for (Frame frame = next(); frame != null; frame = next()) {
      SliceCodec.requireFit(frame, SliceCodec.ALL_KEYS);
      keys.addSlice(frame.index(), SliceCodec.positions(frame));
    }
    return keys;
  }

  @Override
  ByteBuffer nextBytes(int length) throws IOException {
    if (buffer.capacity() < length) {
      buffer = Records.allocate(length);
    }
    return buffer.clear().limit(in.readNBytes(buffer.array(), 0, length));
  }

  private static void store(Frame frame, BlockArray array) throws FilterFormatException {
    int length = SliceCodec.requireFit(frame, array.blocks());
    int index = (int) frame.index();
    if (array.isDense()) {
      SliceCodec.decode(frame, array.slice(index));
    } else {
      Slice slice = Slice.allocate(length);
      SliceCodec.decode(frame, slice);
      array.update(index, slice, Slice::or);
    }
  }

  private static Frame copy(Frame frame) {
    ByteBuffer payload = Records.allocate(frame.payload().limit()).put(frame.payload()).flip();
    return new Frame(frame.index(), frame.encoding(), payload);
  }

  private static long heap() {
    return Runtime.getRuntime().maxMemory();
  }
}
