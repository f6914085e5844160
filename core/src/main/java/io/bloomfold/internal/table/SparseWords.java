package io.bloomfold.internal.table;

import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * The words of a lightly filled filter, as one RoaringBitmap per slice. Spark's own RoaringBitmap
 * wins on its class path, so only what version 0.9.45 has is used.
 */
final class SparseWords implements ReadOnlyWords {
  /** What the JVM spends on a Roaring container besides its values, which Roaring omits. */
  private static final int CONTAINER_OVERHEAD = 56;

  private static final int CONTAINERS_PER_SLICE = Slice.BITS >>> Character.SIZE;

  private final @Nullable RoaringBitmap[] slices;
  private long bitCount;

  SparseWords(int sliceCount) {
    slices = new RoaringBitmap[sliceCount];
  }

  long bitCount() {
    return bitCount;
  }

  @Override
  public long word(long index) {
    RoaringBitmap bits = slices[(int) (index / Slice.WORDS)];
    if (bits == null) {
      return 0;
    }
    int first = (int) (index % Slice.WORDS) * Long.SIZE;
    PeekableIntIterator positions = bits.getIntIterator();
    positions.advanceIfNeeded(first);
    long word = 0;
    while (positions.hasNext() && positions.peekNext() < first + Long.SIZE) {
      word |= 1L << positions.next();
    }
    return word;
  }

  @Override
  public boolean hasAll(long index, long mask) {
    RoaringBitmap bits = slices[(int) (index / Slice.WORDS)];
    int first = (int) (index % Slice.WORDS) * Long.SIZE;
    for (long rest = mask; rest != 0; rest &= rest - 1) {
      if (bits == null || !bits.contains(first + Long.numberOfTrailingZeros(rest))) {
        return false;
      }
    }
    return true;
  }

  /** Inverts the mask's bits in a word. */
  void flip(long index, long mask) {
    RoaringBitmap bits = bitmap((int) (index / Slice.WORDS));
    int first = (int) (index % Slice.WORDS) * Long.SIZE;
    for (long rest = mask; rest != 0; rest &= rest - 1) {
      int position = first + Long.numberOfTrailingZeros(rest);
      if (bits.checkedAdd(position)) {
        bitCount++;
      } else {
        bits.remove(position);
        bitCount--;
      }
    }
  }

  @Override
  public boolean isEmpty(long slice) {
    RoaringBitmap bits = slices[(int) slice];
    return bits == null || bits.isEmpty();
  }

  @Override
  public void orInto(long slice, Slice target) {
    RoaringBitmap bits = slices[(int) slice];
    if (bits != null) {
      for (IntIterator positions = bits.getIntIterator(); positions.hasNext(); ) {
        target.set(positions.next());
      }
    }
  }

  void replace(int slice, int[] positions) {
    RoaringBitmap old = slices[slice];
    bitCount += positions.length - (old == null ? 0 : old.getCardinality());
    slices[slice] = RoaringBitmap.bitmapOf(positions);
  }

  @Override
  public long heapBytes() {
    long bytes = (long) slices.length * Integer.BYTES;
    for (RoaringBitmap bits : slices) {
      if (bits != null) {
        long containers = Math.min(CONTAINERS_PER_SLICE, bits.getCardinality());
        bytes += bits.getLongSizeInBytes() + (containers + 2) * CONTAINER_OVERHEAD;
      }
    }
    return bytes;
  }

  private RoaringBitmap bitmap(int slice) {
    RoaringBitmap bits = slices[slice];
    if (bits == null) {
      bits = new RoaringBitmap();
      slices[slice] = bits;
    }
    return bits;
  }
}
