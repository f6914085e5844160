package io.bloomfold.internal.format;

import io.bloomfold.FilterFormatException;
import io.bloomfold.internal.table.LongSet;
import io.bloomfold.internal.table.Slice;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Turns a slice into a frame and back. The same bits always give the same bytes. */
final class SliceCodec {
  /** The payload is the slice's words. */
  static final int WORDS = 1;

  /** The payload is the positions of the set bits, as increasing 32-bit integers. */
  static final int POSITIONS = 2;

  /** The blocks of an exact set, which has a bit for every long. */
  static final long ALL_KEYS = LongSet.SLICES * Slice.BLOCKS;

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

  /** Encodes a slice of an exact set, in whichever way is shorter. */
  static Frame encodeKeys(long index, int[] positions, ByteBuffer buffer) {
    buffer.clear();
    if (positions.length * Integer.BYTES < Slice.BYTES) {
      buffer.asIntBuffer().put(positions);
      return new Frame(index, POSITIONS, buffer.limit(positions.length * Integer.BYTES));
    }
    Slice slice = Slice.allocate(Slice.WORDS);
    Arrays.stream(positions).forEach(slice::set);
    buffer.asLongBuffer().put(slice.words);
    return new Frame(index, WORDS, buffer);
  }

  /** Checks that a frame can be a slice of an array of this many blocks, and returns its words. */
  static int requireFit(Frame frame, long blocks) throws FilterFormatException {
    if (frame.encoding() != WORDS && frame.encoding() != POSITIONS) {
      throw Header.unknown("slice encoding", frame.encoding());
    }
    if (frame.index() > (blocks - 1) / Slice.BLOCKS) {
      throw misfit(frame);
    }
    int length = Slice.length(blocks, frame.index());
    int bytes = frame.payload().limit();
    if (frame.encoding() == WORDS ? bytes != length * Long.BYTES : bytes % Integer.BYTES != 0) {
      throw misfit(frame);
    }
    return length;
  }

  /** Checks the positions in a frame that fits a slice of this many words. */
  static void requireValid(Frame frame, int words) throws FilterFormatException {
    ByteBuffer payload = frame.payload();
    int previous = -1;
    for (int at = 0; frame.encoding() == POSITIONS && at < payload.limit(); at += Integer.BYTES) {
      int position = payload.getInt(at);
      if (position <= previous || position >= words * Long.SIZE) {
        throw misfit(frame);
      }
      previous = position;
    }
  }

  /** Checks a frame that fits, and decodes it into a slice whose bits are clear. */
  static void decode(Frame frame, Slice into) throws FilterFormatException {
    requireValid(frame, into.length);
    if (frame.encoding() == WORDS) {
      frame.payload().asLongBuffer().get(into.words, into.offset, into.length);
    } else {
      orInto(frame, into);
    }
  }

  /** Checks a frame that fits a full slice, and returns the positions of its bits. */
  static int[] positions(Frame frame) throws FilterFormatException {
    if (frame.encoding() == WORDS) {
      Slice slice = Slice.allocate(Slice.WORDS);
      decode(frame, slice);
      return slice.positions();
    }
    requireValid(frame, Slice.WORDS);
    int[] positions = new int[frame.payload().limit() / Integer.BYTES];
    frame.payload().asIntBuffer().get(positions);
    return positions;
  }

  /**
   * Sets the bits of a valid frame. It moves no buffer's position, so threads can share a frame.
   */
  static void orInto(Frame frame, Slice target) {
    ByteBuffer payload = frame.payload();
    if (frame.encoding() == WORDS) {
      for (int i = 0; i < target.length; i++) {
        target.words[target.offset + i] |= payload.getLong(i * Long.BYTES);
      }
    } else {
      for (int at = 0; at < payload.limit(); at += Integer.BYTES) {
        target.set(payload.getInt(at));
      }
    }
  }

  private static FilterFormatException misfit(Frame frame) {
    return new FilterFormatException(
        "damaged filter: slice " + frame.index() + " does not fit the size in the header");
  }
}
