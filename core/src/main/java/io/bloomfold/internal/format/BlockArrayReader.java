package io.bloomfold.internal.format;

import io.bloomfold.FilterFormatException;
import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.table.BlockArray;
import io.bloomfold.internal.table.Slice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Reads an array of blocks without trusting the size in its header. Frames are held as they came
 * until they amount to a share of that size, or until the end mark shows that they are whole.
 */
final class BlockArrayReader {
  /**
   * The full size is allocated once a sixteenth of it has arrived, so a damaged header cannot claim
   * the heap.
   */
  private static final int SHARE = 16;

  private BlockArrayReader() {}

  static void requireWithinLimit(long blocks) throws FilterFormatException {
    if (blocks > BlockArray.MAX_BLOCKS) {
      throw tooLarge(blocks, "the limit of 16 GiB");
    }
  }

  static BlockArray read(FrameReader reader, long blocks) throws IOException {
    requireWithinLimit(blocks);
    long bytes = blocks * Block.BYTES;
    Deque<Frame> held = new ArrayDeque<>();
    long heldBytes = 0;
    Frame frame = reader.next();
    for (;
        frame != null && heldBytes + frame.payload().limit() < bytes / SHARE;
        frame = reader.next()) {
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
    for (; frame != null; frame = reader.next()) {
      store(frame, array);
    }
    return array;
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

  private static FilterFormatException tooLarge(long blocks, String limit) {
    return new FilterFormatException(
        "cannot load a filter of " + blocks * Block.BYTES + " bytes: that is more than " + limit);
  }
}
