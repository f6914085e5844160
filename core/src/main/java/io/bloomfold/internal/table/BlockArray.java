package io.bloomfold.internal.table;

import static java.util.Objects.requireNonNull;

import io.bloomfold.internal.kernel.Block;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The storage of a filter's blocks. A large array starts sparse and turns dense, for good, as it
 * fills. One over a mapped file is read-only. Hot loops take {@link #dense()} and work on it
 * directly; the rest goes by word or by slice, which works in either form.
 */
public final class BlockArray {
  /** What one Java array of longs can hold: just under 16 GiB. */
  public static final long MAX_BLOCKS = (1L << 29) - 4;

  /**
   * G1 starts a large array's data 16 bytes into a cache line. These words complete that line, so
   * that no block straddles two.
   */
  static final int PADDING = 6;

  /**
   * An array of up to 8 MiB is always dense: sparse storage would save little, and slow its probes.
   */
  private static final long ALWAYS_DENSE_BLOCKS = 1 << 18;

  /** At one set bit in this many words, sparse adds have cost as much as allocating the array. */
  private static final int WORDS_PER_SPARSE_BIT = 256;

  /** Up to 2 MiB, loading blocks ahead of their use costs more than it saves. */
  private static final int CACHED_WORDS = 1 << 18;

  private final long blocks;

  // Exactly one of the next fields is set.
  private long @Nullable [] dense;
  private @Nullable ReadOnlyWords other;

  /** Makes an array with every bit clear. */
  public BlockArray(long blocks) {
    this(blocks, new SparseWords(Slice.count(blocks)));
    if (blocks <= ALWAYS_DENSE_BLOCKS) {
      makeDense();
    }
  }

  /** Makes a view of words that are kept elsewhere. */
  public BlockArray(long blocks, ReadOnlyWords words) {
    this.blocks = blocks;
    this.other = words;
  }

  /** Refuses a size that could never be filled in this JVM. */
  public static void requireRoom(long blocks) {
    long bytes = blocks * Block.BYTES;
    if (blocks > MAX_BLOCKS) {
      throw new IllegalArgumentException(
          "a filter of %s bytes is over the limit of 16 GiB; allow a higher rate, or split the keys"
              .formatted(bytes));
    }
    long heap = Runtime.getRuntime().maxMemory();
    if (bytes > heap) {
      throw new IllegalArgumentException(
          "a filter of "
              + bytes
              + " bytes does not fit the heap of "
              + heap
              + " bytes; raise -Xmx");
    }
  }

  public long blocks() {
    return blocks;
  }

  public int sliceCount() {
    return Slice.count(blocks);
  }

  /** Returns the words if they are in one array, where {@link #offset} finds a block. */
  long @Nullable [] dense() {
    return dense;
  }

  static int offset(long block) {
    return PADDING + (int) block * Block.WORDS;
  }

  /** Returns whether words are too many for a core's cache, so that a batch should load ahead. */
  static boolean isLarge(long[] words) {
    return words.length > CACHED_WORDS;
  }

  public boolean isDense() {
    return dense != null;
  }

  public boolean isWritable() {
    return dense != null || other instanceof SparseWords;
  }

  public void requireWritable() {
    if (!isWritable()) {
      throw ReadOnlyWords.refusal();
    }
  }

  /** Turns dense now if this many more bits would make it so. */
  public void expectBits(long bits) {
    if (other instanceof SparseWords sparse
        && sparse.bitCount() + bits > blocks * Block.WORDS / WORDS_PER_SPARSE_BIT) {
      makeDense();
    }
  }

  /** Allocates the full size of a sparse array. */
  public void makeDense() {
    if (other instanceof SparseWords sparse) {
      dense = new long[offset(blocks)];
      other = null;
      for (int index = 0; index < sliceCount(); index++) {
        sparse.orInto(index, slice(index));
      }
    }
  }

  long word(long index) {
    return dense != null ? dense[PADDING + (int) index] : requireNonNull(other).word(index);
  }

  /** Returns whether all of the mask's bits are set in a word. */
  boolean hasAll(long index, long mask) {
    return other != null ? other.hasAll(index, mask) : (word(index) & mask) == mask;
  }

  /** Inverts the mask's bits in a word. */
  void flip(long index, long mask) {
    if (dense != null) {
      dense[PADDING + (int) index] ^= mask;
    } else if (other instanceof SparseWords sparse) {
      sparse.flip(index, mask);
      expectBits(0);
    } else {
      throw ReadOnlyWords.refusal();
    }
  }

  /** Returns whether a slice has no bit set. */
  public boolean isEmpty(int index) {
    return other != null ? other.isEmpty(index) : slice(index).isEmpty();
  }

  /** Returns the indices of the slices that have bits set. */
  public IntStream filledSlices() {
    return IntStream.range(0, sliceCount()).filter(index -> !isEmpty(index));
  }

  /** Returns a slice: a view if the array is dense, and otherwise a copy. */
  public Slice slice(int index) {
    int length = Slice.length(blocks, index);
    if (dense != null) {
      return new Slice(dense, PADDING + index * Slice.WORDS, length);
    }
    Slice copy = Slice.allocate(length);
    requireNonNull(other).orInto(index, copy);
    return copy;
  }

  /** Changes one slice by combining another into it. */
  public void update(int index, Slice operand, BiConsumer<Slice, Slice> operation) {
    requireWritable();
    Slice target = slice(index);
    operation.accept(target, operand);
    if (other instanceof SparseWords sparse) {
      expectBits(target.bitCount(Slice.BITS));
      if (isDense()) {
        operation.accept(slice(index), operand);
      } else {
        sparse.replace(index, target.positions());
      }
    }
  }

  /** Combines the slices of another array into this one, by an operation that ignores zeros. */
  public void merge(BlockArray from, BiConsumer<Slice, Slice> operation) {
    requireWritable();
    from.filledSlices().forEach(index -> update(index, from.slice(index), operation));
  }

  public void and(BlockArray with) {
    requireWritable();
    filledSlices().forEach(index -> update(index, with.slice(index), Slice::and));
  }

  public void clear() {
    requireWritable();
    if (dense != null) {
      Arrays.fill(dense, 0);
    } else {
      other = new SparseWords(sliceCount());
    }
  }

  /** Returns a writable array with the same bits. */
  public BlockArray copy() {
    BlockArray copy = new BlockArray(blocks);
    copy.merge(this, Slice::or);
    return copy;
  }

  public long bitCount() {
    return other instanceof SparseWords sparse
        ? sparse.bitCount()
        : filledSlices().mapToLong(index -> slice(index).bitCount(Slice.BITS)).sum();
  }

  public long heapBytes() {
    return other != null ? other.heapBytes() : blocks * Block.BYTES;
  }

  /** Compares the bits of two arrays of the same size. */
  public boolean hasSameBits(BlockArray that) {
    return IntStream.range(0, sliceCount())
        .filter(index -> !isEmpty(index) || !that.isEmpty(index))
        .allMatch(index -> slice(index).hasSameBits(that.slice(index)));
  }
}
