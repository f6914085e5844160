package io.bloomfold.internal.format;

import io.bloomfold.internal.table.ReadOnlyWords;
import io.bloomfold.internal.table.Slice;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** A filter's words, read from the frames of a mapped file as they are needed. */
final class MappedWords implements ReadOnlyWords {
  /** A frame's record, its buffer and its two array elements. */
  private static final int HEAP_PER_FRAME = 110;

  private final Frame[] frames;
  private final long[] slices;

  MappedWords(List<Frame> frames) {
    this.frames = frames.toArray(Frame[]::new);
    this.slices = frames.stream().mapToLong(Frame::index).toArray();
  }

  long[] slices() {
    return slices;
  }

  @Override
  public long word(long index) {
    int found = find(index / Slice.WORDS);
    if (found < 0) {
      return 0;
    }
    ByteBuffer payload = frames[found].payload();
    int word = (int) (index % Slice.WORDS);
    return frames[found].encoding() == SliceCodec.WORDS
        ? payload.getLong(word * Long.BYTES)
        : wordAmongPositions(payload, word);
  }

  @Override
  public boolean isEmpty(long slice) {
    return find(slice) < 0;
  }

  @Override
  public void orInto(long slice, Slice target) {
    int found = find(slice);
    if (found >= 0) {
      SliceCodec.orInto(frames[found], target);
    }
  }

  @Override
  public long heapBytes() {
    return (long) frames.length * HEAP_PER_FRAME;
  }

  private int find(long slice) {
    boolean noneMissing = slice < slices.length && slices[(int) slice] == slice;
    return noneMissing ? (int) slice : Arrays.binarySearch(slices, slice);
  }

  private static long wordAmongPositions(ByteBuffer positions, int word) {
    int count = positions.limit() / Integer.BYTES;
    int low = 0;
    int high = count;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (positions.getInt(middle * Integer.BYTES) / Long.SIZE < word) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    long bits = 0;
    for (; low < count && positions.getInt(low * Integer.BYTES) / Long.SIZE == word; low++) {
      bits |= 1L << positions.getInt(low * Integer.BYTES);
    }
    return bits;
  }
}
