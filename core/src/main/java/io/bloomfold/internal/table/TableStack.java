package io.bloomfold.internal.table;

import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.kernel.Kernels;
import io.bloomfold.internal.kernel.Placement;
import java.util.Arrays;

/**
 * Looks a value up in several tables with one seed. They share a value's first hash, and so its
 * bits in a block, which leaves a multiplication and a load for each.
 */
public final class TableStack {
  /** Stands in for a table that is not dense, so that every value gets its whole look-up. */
  private static final long[] FULL_BLOCK = new long[BlockArray.offset(1)];

  static {
    Arrays.fill(FULL_BLOCK, -1);
  }

  private final BloomTable[] tables;
  private final Placement seeded;
  private final long[][] words;
  private final long[] twiceBlocks;

  public TableStack(BloomTable[] tables) {
    this.tables = tables;
    this.seeded = tables[0].placement();
    this.words = new long[tables.length][];
    this.twiceBlocks = new long[tables.length];
    for (int i = 0; i < tables.length; i++) {
      refresh(i);
    }
  }

  /** Asks the first so many tables, from the last of them, which holds the most keys. */
  public boolean contains(long value, int count) {
    long first = seeded.first(value);
    long mask0 = Block.mask((int) first, 0);
    long mask1 = Block.mask((int) first, 1);
    long mask2 = Block.mask((int) first, 2);
    long mask3 = Block.mask((int) first, 3);
    for (int i = count - 1; i >= 0; i--) {
      long[] bits = words[i];
      int at = BlockArray.offset(Placement.block(first, twiceBlocks[i]));
      long missing =
          (mask0 & ~bits[at])
              | (mask1 & ~bits[at + 1])
              | (mask2 & ~bits[at + 2])
              | (mask3 & ~bits[at + 3]);
      if (missing == 0 && confirms(i, value, first)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Asks the first so many tables, and answers in {@link Batch#found}. Large ones are asked one
   * after another, so that their misses overlap.
   */
  public void contains(Batch batch, int count) {
    if (tables[tables.length - 1].isCached()) {
      for (int i = 0; i < batch.size; i++) {
        batch.found[i] = contains(batch.values[i], count);
      }
      return;
    }
    Arrays.fill(batch.found, false);
    batch.hash(seeded, 0);
    for (int table = count - 1; table >= 0; table--) {
      long size = twiceBlocks[table];
      for (int i = 0; i < batch.size; i++) {
        batch.offsets[i] = BlockArray.offset(Placement.block(batch.hashes[i], size));
      }
      batch.touch(words[table], batch.size);
      Kernels.ACTIVE.testAll(words[table], batch.offsets, batch.hashes, batch.passed, batch.size);
      for (int i = 0; i < batch.size; i++) {
        if (batch.passed[i] && !batch.found[i]) {
          batch.found[i] = confirms(table, batch.values[i], batch.hashes[i]);
        }
      }
    }
  }

  /** Adds a value to the last table, and returns whether any of its bits was clear. */
  public boolean add(long value) {
    int last = tables.length - 1;
    boolean fresh = tables[last].add(value);
    if (words[last] == FULL_BLOCK) {
      refresh(last);
    }
    return fresh;
  }

  private boolean confirms(int table, long value, long first) {
    return words[table] == FULL_BLOCK
        ? tables[table].contains(value)
        : tables[table].containsLaterRounds(words[table], first);
  }

  private void refresh(int table) {
    long[] dense = tables[table].array().dense();
    words[table] = dense == null ? FULL_BLOCK : dense;
    twiceBlocks[table] = dense == null ? 0 : 2 * tables[table].placement().blocks();
  }
}
