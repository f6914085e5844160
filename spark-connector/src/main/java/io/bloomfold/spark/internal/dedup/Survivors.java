package io.bloomfold.spark.internal.dedup;

import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Compares keys exactly, and holds the first row of each until it is settled. */
final class Survivors {
  private static final int FIRST_SLOTS = 1 << 10;

  /** About what a row takes on the heap beyond its fields, with its slots. */
  private static final int ROW_OVERHEAD = 96;

  private final boolean dropsRepeats;
  private final Comparator<InternalRow> byKey;
  private final Comparator<InternalRow> byRank;
  private final Consumer<UnsafeRow> lost;

  // A hash table with linear probing.
  private long[] hashes = new long[FIRST_SLOTS];
  private @Nullable UnsafeRow[] first = new UnsafeRow[FIRST_SLOTS];
  private int count;
  private long bytes;

  @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the reads.
  private long touched;

  /** Tells {@code lost} of each row of the batch that does not stay. */
  Survivors(RowLayout layout, Consumer<UnsafeRow> lost) {
    this.lost = lost;
    dropsRepeats = layout.dropsRepeats();
    byKey = layout.byKey();
    byRank = layout.byRank();
  }

  /** Reads the likely rivals of some rows together, so that the waits for memory overlap. */
  void expect(List<UnsafeRow> rows) {
    int[] slots = new int[rows.size()];
    int rivals = 0;
    for (UnsafeRow row : rows) {
      long hash = row.getLong(RowLayout.HASH);
      int slot = (int) hash & (first.length - 1);
      slots[rivals] = slot;
      rivals += hashes[slot] == hash ? 1 : 0;
    }
    for (int at = 0; at < rivals; at++) {
      UnsafeRow rival = first[slots[at]];
      if (rival != null) {
        long last = rival.getBaseOffset() + rival.getSizeInBytes() - 1;
        touched +=
            rival.getLong(RowLayout.POSITION) + Platform.getByte(rival.getBaseObject(), last);
      }
    }
  }

  /**
   * Takes a row, and returns whether it has lost or is held. In an anti join, a row of the batch is
   * never held, and loses only to a history's row that came before.
   */
  boolean offer(UnsafeRow row) {
    int slot = find(row);
    UnsafeRow rival = first[slot];
    if (rival != null && byRank.compare(rival, row) <= 0) {
      lose(row);
    } else if (rival != null) {
      lose(rival);
      first[slot] = row.copy();
      bytes += row.getSizeInBytes() - rival.getSizeInBytes();
    } else if (dropsRepeats || RowLayout.isOfHistory(row)) {
      hashes[slot] = row.getLong(RowLayout.HASH);
      first[slot] = row.copy();
      bytes += row.getSizeInBytes() + ROW_OVERHEAD;
      if (++count > first.length / 2) {
        grow();
      }
    } else {
      return false;
    }
    return true;
  }

  /** Returns the memory that the unsettled rows take. */
  long bytes() {
    return bytes;
  }

  /** Hands on the rows that lead so far. No later row is compared with them. */
  void settle(Consumer<UnsafeRow> winners) {
    for (UnsafeRow row : first) {
      if (row != null) {
        winners.accept(row);
      }
    }
    hashes = new long[FIRST_SLOTS];
    first = new UnsafeRow[FIRST_SLOTS];
    count = 0;
    bytes = 0;
  }

  /** Returns the slot of a row's key, or else the free one for it. */
  private int find(UnsafeRow row) {
    long hash = row.getLong(RowLayout.HASH);
    int mask = first.length - 1;
    int slot = (int) hash & mask;
    while (first[slot] != null && (hashes[slot] != hash || byKey.compare(first[slot], row) != 0)) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private void grow() {
    long[] oldHashes = hashes;
    @Nullable UnsafeRow[] old = first;
    hashes = new long[4 * old.length];
    first = new UnsafeRow[hashes.length];
    int mask = hashes.length - 1;
    for (int at = 0; at < old.length; at++) {
      if (old[at] != null) {
        int slot = (int) oldHashes[at] & mask;
        while (first[slot] != null) {
          slot = (slot + 1) & mask;
        }
        hashes[slot] = oldHashes[at];
        first[slot] = old[at];
      }
    }
  }

  private void lose(UnsafeRow row) {
    if (!RowLayout.isOfHistory(row)) {
      lost.accept(row);
    }
  }
}
