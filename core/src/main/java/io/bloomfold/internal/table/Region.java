package io.bloomfold.internal.table;

import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.kernel.Kernels;
import io.bloomfold.internal.kernel.Placement;
import java.util.stream.IntStream;

/**
 * A range of slices of a plain filter's bits, or of a counting filter's counters, under
 * construction. It takes hashes and other regions' slices in any order, and ends with the same
 * content.
 */
public final class Region {
  private final Placement placement;
  private final int width;
  private final int firstSlice;
  private final int endSlice;
  private final long[] words;
  private final Batch batch = new Batch(Batch.CAPACITY);
  private boolean overflowed;

  /**
   * Allocates the slices from {@code firstSlice} up to {@code endSlice}.
   *
   * @param width 1 for bits, or the width of a counter
   */
  public Region(Placement placement, int width, int firstSlice, int endSlice) {
    this.placement = placement;
    this.width = width;
    this.firstSlice = firstSlice;
    this.endSlice = endSlice;
    long end = Math.min((long) endSlice * Slice.BLOCKS, placement.blocks() * width);
    this.words = new long[BlockArray.offset(end - (long) firstSlice * Slice.BLOCKS)];
  }

  /** Adds keys by their values, as far as their blocks are in here. */
  public void addValues(long[] values) {
    boolean whole = words.length == BlockArray.offset(placement.blocks() * width);
    for (int done = 0; done < values.length; done += Batch.CAPACITY) {
      int size = Math.min(Batch.CAPACITY, values.length - done);
      System.arraycopy(values, done, batch.values, 0, size);
      for (int round = 0; round < placement.rounds(); round++) {
        batch.size = size;
        if (width == 1 && whole) {
          batch.locate(placement, round, words);
          Kernels.ACTIVE.setAll(words, batch.offsets, batch.hashes, size);
        } else {
          batch.hash(placement, round);
          keepOwnHashes();
          addBatch();
        }
      }
    }
  }

  /** Has no branch, since whether a hash is in here cannot be predicted. */
  private void keepOwnHashes() {
    long first = (long) firstSlice * Slice.BLOCKS;
    long last = (long) endSlice * Slice.BLOCKS - 1;
    int kept = 0;
    for (int i = 0; i < batch.size; i++) {
      long block = placement.block(batch.hashes[i]) * width;
      batch.hashes[kept] = batch.hashes[i];
      kept += (int) (~((block - first) | (last - block)) >>> 63);
    }
    batch.size = kept;
  }

  /** Adds one round of some keys, by the hashes from an index on. Their blocks must be in here. */
  public void addHashes(long[] hashes, int from) {
    for (int done = from; done < hashes.length; done += batch.size) {
      batch.size = Math.min(Batch.CAPACITY, hashes.length - done);
      System.arraycopy(hashes, done, batch.hashes, 0, batch.size);
      addBatch();
    }
  }

  /** Merges a slice: by OR for bits, and by saturating addition for counters. */
  public void merge(int index, Slice other) {
    Slice target = slice(index);
    if (width == 1) {
      target.or(other);
    } else {
      overflowed = overflowed || Planes.overflows(target, other, width);
      Planes.add(target, other, width);
    }
  }

  /** Returns whether a counter would have passed its maximum. */
  public boolean overflowed() {
    return overflowed;
  }

  public IntStream filledSlices() {
    return IntStream.range(firstSlice, endSlice).filter(index -> !slice(index).isEmpty());
  }

  public Slice slice(int index) {
    int offset = BlockArray.offset((long) (index - firstSlice) * Slice.BLOCKS);
    return new Slice(words, offset, Slice.length(placement.blocks() * width, index));
  }

  private void addBatch() {
    long firstBlock = (long) firstSlice * Slice.BLOCKS;
    for (int i = 0; i < batch.size; i++) {
      batch.offsets[i] = BlockArray.offset(placement.block(batch.hashes[i]) * width - firstBlock);
    }
    batch.touch(words, batch.size);
    if (width == 1) {
      Kernels.ACTIVE.setAll(words, batch.offsets, batch.hashes, batch.size);
      return;
    }
    for (int i = 0; i < batch.size; i++) {
      for (int word = 0; word < Block.WORDS; word++) {
        long mask = Block.mask((int) batch.hashes[i], word);
        long full = Planes.full(words, batch.offsets[i] + word, width);
        overflowed |= (mask & full) != 0;
        Planes.step(words, batch.offsets[i] + word, width, mask & ~full, 0);
      }
    }
  }
}
