package io.bloomfold.internal.table;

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
    for (int i = count - 1; i >= 0; i--) {
      int at = BlockArray.offset(Placement.block(first, twiceBlocks[i]));
      if (Kernels.ACTIVE.test(words[i], at, (int) first) && confirms(i, value, first)) {
        return true;
      }
    }
    return false;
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

  /** Starts loading the first blocks of a batch's keys, in the first so many tables. */
  public void touch(Batch batch, int count) {
    batch.hash(seeded, 0);
    for (int i = 0; i < count; i++) {
      if (BlockArray.isLarge(words[i])) {
        batch.touch(tables[i].placement(), words[i], batch.size);
      }
    }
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
