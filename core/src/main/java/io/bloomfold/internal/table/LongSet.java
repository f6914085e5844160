package io.bloomfold.internal.table;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * An exact set of longs: a RoaringBitmap for each high half, or a mapped file. Seen as slices, it
 * is an array of 2^64 bits in which a key is its own position, read as unsigned.
 *
 * <p>Roaring's own 64-bit classes are not used, because they differ between the versions that Spark
 * ships, and some change internal state during a look-up.
 */
public final class LongSet {
  private static final int SLICE_SHIFT = Integer.numberOfTrailingZeros(Slice.BITS);

  /** The number of slices in 2^64 bits. */
  public static final long SLICES = 1L << (Long.SIZE - SLICE_SHIFT);

  /** A bitmap's objects and its entry in the map, which Roaring does not count. */
  private static final int BITMAP_OVERHEAD = 200;

  private final Map<Integer, RoaringBitmap> byHighHalf = new HashMap<>();

  /** Most ids fit 32 bits, so theirs is reached without the map. */
  private final RoaringBitmap small = bitmap(0);

  private final @Nullable ReadOnlyWords mapped;
  private final long[] mappedSlices;

  public LongSet() {
    this(null, new long[0]);
  }

  /** Makes a read-only set over the given slices of a file. */
  public LongSet(@Nullable ReadOnlyWords mapped, long[] mappedSlices) {
    this.mapped = mapped;
    this.mappedSlices = mappedSlices;
  }

  public boolean add(long key) {
    requireWritable();
    return (high(key) == 0 ? small : bitmap(high(key))).checkedAdd((int) key);
  }

  public boolean contains(long key) {
    if (mapped != null) {
      return mapped.hasAll(key >>> 6, 1L << key);
    }
    RoaringBitmap bits = high(key) == 0 ? small : byHighHalf.get(high(key));
    return bits != null && bits.contains((int) key);
  }

  public long size() {
    return mapped != null
        ? Arrays.stream(mappedSlices).map(slice -> positions(slice).length).sum()
        : byHighHalf.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
  }

  public void merge(LongSet other) {
    requireWritable();
    if (other.mapped != null) {
      Arrays.stream(other.mappedSlices).forEach(slice -> addSlice(slice, other.positions(slice)));
    } else if (other != this) {
      other.byHighHalf.forEach((high, bits) -> bitmap(high).or(bits));
    }
  }

  /** Returns the slices that hold keys, in order. */
  public long[] slices() {
    if (mapped != null) {
      return mappedSlices.clone();
    }
    LongStream.Builder slices = LongStream.builder();
    byHighHalf.forEach(
        (high, bits) -> {
          for (PeekableIntIterator keys = bits.getIntIterator(); keys.hasNext(); ) {
            int low = keys.peekNext();
            slices.add(
                (((long) high << Integer.SIZE) | Integer.toUnsignedLong(low)) >>> SLICE_SHIFT);
            int next = (low | (Slice.BITS - 1)) + 1;
            if (next == 0) {
              break;
            }
            keys.advanceIfNeeded(next);
          }
        });
    return slices.build().sorted().toArray();
  }

  /** Returns the positions of the keys in one of the {@link #slices()}, in order. */
  public int[] positions(long slice) {
    if (mapped != null) {
      Slice words = Slice.allocate(Slice.WORDS);
      mapped.orInto(slice, words);
      return words.positions();
    }
    long first = slice << SLICE_SHIFT;
    RoaringBitmap bits = Objects.requireNonNull(byHighHalf.get(high(first)));
    // Keys that are far apart each have a bitmap of their own, which need not be cut.
    if (bits.first() >>> SLICE_SHIFT != bits.last() >>> SLICE_SHIFT) {
      // An iterator would reach the slice by walking through every container before it, and Spark
      // 3.5's RoaringBitmap has no selectRange. An intersection finds the containers by search.
      long low = Integer.toUnsignedLong((int) first);
      RoaringBitmap range = new RoaringBitmap();
      range.add(low, low + Slice.BITS);
      bits = RoaringBitmap.and(bits, range);
    }
    int[] positions = bits.toArray();
    Arrays.setAll(positions, i -> positions[i] - (int) first);
    return positions;
  }

  /** Adds the keys at the given positions of a slice, and may overwrite the array. */
  public void addSlice(long slice, int[] positions) {
    long first = slice << SLICE_SHIFT;
    Arrays.setAll(positions, i -> positions[i] + (int) first);
    bitmap(high(first)).addN(positions, 0, positions.length);
  }

  public long heapBytes() {
    return mapped != null
        ? mapped.heapBytes()
        : byHighHalf.values().stream()
            .mapToLong(bits -> bits.getLongSizeInBytes() + BITMAP_OVERHEAD)
            .sum();
  }

  /**
   * For a mapped set, estimates what Roaring would take: two bytes a key, or a bit per position.
   */
  public long sizeInBytes() {
    return mapped == null
        ? heapBytes()
        : Arrays.stream(mappedSlices)
            .map(slice -> Math.min(Slice.BYTES, 2L * positions(slice).length))
            .sum();
  }

  public boolean hasSameKeys(LongSet other) {
    long[] slices = slices();
    return Arrays.equals(slices, other.slices())
        && Arrays.stream(slices)
            .allMatch(slice -> Arrays.equals(positions(slice), other.positions(slice)));
  }

  private void requireWritable() {
    if (mapped != null) {
      throw ReadOnlyWords.refusal();
    }
  }

  private RoaringBitmap bitmap(int high) {
    return byHighHalf.computeIfAbsent(high, absent -> new RoaringBitmap());
  }

  private static int high(long key) {
    return (int) (key >>> Integer.SIZE);
  }
}
