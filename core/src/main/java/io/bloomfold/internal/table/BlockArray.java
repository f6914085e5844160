package io.bloomfold.internal.table;

import static java.util.Objects.requireNonNull;

import io.bloomfold.internal.kernel.Block;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The storage of a filter's blocks. A large array starts sparse and turns dense, for good, as it
 * fills. Hot loops take {@link #dense()} and work on it directly; the rest goes by word or by
 * slice, which works in either form.
 */
public final class BlockArray {
  /** What one Java array of longs can hold: just under 16 GiB. */
  public static final long MAX_BLOCKS = (1L << 29) - 4;

  /**
   * G1 starts a large array's data 16 bytes into a cache line. These words complete that line, so
   * that no block straddles two.
   */
  static final int PADDING = 6;

  /** Up to 4 MiB there is little to save, and a probe is so short that any detour would show. */
  private static final long ALWAYS_DENSE_BLOCKS = 1 << 17;

  /** At one set bit in this many words, sparse adds have cost as much as allocating the array. */
  private static final int WORDS_PER_SPARSE_BIT = 32;

  private final long blocks;
  private long @Nullable [] dense;
  private @Nullable SparseWords sparse;

  /** Makes an array with every bit clear. */
  public BlockArray(long blocks) {
    this.blocks = blocks;
    sparse = new SparseWords(sliceCount());
    if (blocks <= ALWAYS_DENSE_BLOCKS) {
      makeDense();
    }
  }

  /** Refuses a size that could never be filled in this JVM. */
  public static void requireRoom(long blocks) {
    long bytes = blocks * Block.BYTES;
    if (blocks > MAX_BLOCKS) {
      throw new IllegalArgumentException(
          "a filter of "
              + bytes
              + " bytes is over the limit of 16 GiB; allow a higher rate, or split the keys");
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

  public boolean isDense() {
    return dense != null;
  }

  /** Turns dense now if this many more bits would make it so. */
  public void expectBits(long bits) {
    if (sparse != null && sparse.bitCount() + bits > blocks * Block.WORDS / WORDS_PER_SPARSE_BIT) {
      makeDense();
    }
  }

  public void makeDense() {
    SparseWords old = sparse;
    if (old != null) {
      dense = new long[offset(blocks)];
      sparse = null;
      for (int index = 0; index < sliceCount(); index++) {
        old.orInto(index, slice(index));
      }
    }
  }

  long word(long index) {
    return dense != null ? dense[PADDING + (int) index] : requireNonNull(sparse).word(index);
  }

  /** Returns whether all of the mask's bits are set in a word. */
  boolean hasAll(long index, long mask) {
    return sparse != null ? sparse.hasAll(index, mask) : (word(index) & mask) == mask;
  }

  /** Inverts the mask's bits in a word. */
  void flip(long index, long mask) {
    if (dense != null) {
      dense[PADDING + (int) index] ^= mask;
    } else {
      requireNonNull(sparse).flip(index, mask);
      expectBits(0);
    }
  }

  /** Returns whether a slice has no bit set. */
  public boolean isEmpty(int index) {
    return sparse != null ? sparse.isEmpty(index) : slice(index).isEmpty();
  }

  /** Returns a slice: a view if the array is dense, and otherwise a copy. */
  public Slice slice(int index) {
    int length = Slice.length(blocks, index);
    if (dense != null) {
      return new Slice(dense, PADDING + index * Slice.WORDS, length);
    }
    Slice copy = Slice.allocate(length);
    requireNonNull(sparse).orInto(index, copy);
    return copy;
  }

  /** Changes one slice by combining another into it. */
  public void update(int index, Slice operand, BiConsumer<Slice, Slice> operation) {
    Slice target = slice(index);
    operation.accept(target, operand);
    if (sparse != null) {
      expectBits(target.bitCount(Slice.BITS));
      if (sparse != null) {
        sparse.replace(index, target.positions());
      } else {
        operation.accept(slice(index), operand);
      }
    }
  }

  /** Combines the slices of another array into this one, by an operation that ignores zeros. */
  public void merge(BlockArray other, BiConsumer<Slice, Slice> operation) {
    for (int index = 0; index < sliceCount(); index++) {
      if (!other.isEmpty(index)) {
        update(index, other.slice(index), operation);
      }
    }
  }

  public void and(BlockArray other) {
    for (int index = 0; index < sliceCount(); index++) {
      if (!isEmpty(index)) {
        update(index, other.slice(index), Slice::and);
      }
    }
  }

  public void clear() {
    if (dense != null) {
      Arrays.fill(dense, 0);
    } else {
      sparse = new SparseWords(sliceCount());
    }
  }

  public BlockArray copy() {
    BlockArray copy = new BlockArray(blocks);
    copy.merge(this, Slice::or);
    return copy;
  }

  public long bitCount() {
    if (sparse != null) {
      return sparse.bitCount();
    }
    long count = 0;
    for (int index = 0; index < sliceCount(); index++) {
      count += slice(index).bitCount(Slice.BITS);
    }
    return count;
  }

  public long heapBytes() {
    return sparse != null ? sparse.heapBytes() : blocks * Block.BYTES;
  }

  /** Compares the bits of two arrays of the same size. */
  public boolean hasSameBits(BlockArray other) {
    for (int index = 0; index < sliceCount(); index++) {
      boolean bothEmpty = isEmpty(index) && other.isEmpty(index);
      if (!bothEmpty && !slice(index).hasSameBits(other.slice(index))) {
        return false;
      }
    }
    return true;
  }
}
