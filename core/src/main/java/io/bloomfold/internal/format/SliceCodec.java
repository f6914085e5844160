package io.bloomfold.internal.format;

import io.bloomfold.FilterFormatException;
import io.bloomfold.internal.table.Slice;
import java.nio.ByteBuffer;

/** Turns a slice into a frame and back. The same bits always give the same bytes. */
public final class SliceCodec {
  /** The payload is the slice's words. */
  static final int WORDS = 1;

  /** The payload is the positions of the set bits, as increasing 32-bit integers. */
  static final int POSITIONS = 2;

  private SliceCodec() {}

  /** Encodes a slice into a buffer that could hold its words. */
  static Frame encode(int index, Slice slice, ByteBuffer buffer) {
    // Positions are slower to read than words, so they must save three quarters of the space.
    int mostPositions = slice.length / 2;
    buffer.clear();
    if (slice.bitCount(mostPositions) > mostPositions) {
      buffer.asLongBuffer().put(slice.words, slice.offset, slice.length);
      return new Frame(index, WORDS, buffer.limit(slice.length * Long.BYTES));
    }
    int[] positions = slice.positions();
    buffer.asIntBuffer().put(positions);
    return new Frame(index, POSITIONS, buffer.limit(positions.length * Integer.BYTES));
  }

  /** Checks that a frame can be a slice of an array of this many blocks, and returns its length. */
  static int requireFit(Frame frame, long blocks) throws FilterFormatException {
    if (frame.encoding() != WORDS && frame.encoding() != POSITIONS) {
      throw Header.unknown("slice encoding", frame.encoding());
    }
    if (frame.index() >= Slice.count(blocks)) {
      throw misfit(frame);
    }
    int length = Slice.length(blocks, (int) frame.index());
    int bytes = frame.payload().limit();
    if (frame.encoding() == WORDS ? bytes != length * Long.BYTES : bytes % Integer.BYTES != 0) {
      throw misfit(frame);
    }
    return length;
  }

  /** Decodes a frame that fits into a slice whose bits are clear. */
  static void decode(Frame frame, Slice into) throws FilterFormatException {
    ByteBuffer payload = frame.payload();
    if (frame.encoding() == WORDS) {
      payload.asLongBuffer().get(into.words, into.offset, into.length);
      return;
    }
    int previous = -1;
    for (int at = 0; at < payload.limit(); at += Integer.BYTES) {
      int position = payload.getInt(at);
      if (position <= previous || position >= into.length * Long.SIZE) {
        throw misfit(frame);
      }
      into.set(position);
      previous = position;
    }
  }

  private static FilterFormatException misfit(Frame frame) {
    return new FilterFormatException(
        "damaged filter: slice " + frame.index() + " does not fit the size in the header");
  }
}
