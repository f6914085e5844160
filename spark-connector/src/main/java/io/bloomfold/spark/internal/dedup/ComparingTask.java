package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.build.MemoryLimits;
import io.bloomfold.spark.internal.shuffle.PortionIterator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Compares the suspects that one task receives: in a hash table while they fit, and else after
 * Spark's sort by their hashes, which spills.
 */
final class ComparingTask {
  private static final int PORTION_BYTES = 1 << 18;

  private final long room = MemoryLimits.taskBytes() / 2;
  private final RowLayout layout;
  private final PackedRows packs;
  private final Survivors survivors;
  private final Consumer<UnsafeRow> stays;
  private LongStream.Builder named = LongStream.builder();

  /** Null while the rows fit. */
  private @Nullable RowSorter sorter;

  /** The group of the last sorted row. */
  private long group;

  ComparingTask(RowLayout layout, boolean namesWinners) {
    this.layout = layout;
    this.packs = new PackedRows(layout);
    this.survivors = new Survivors(layout, namesWinners ? row -> {} : this::name);
    this.stays = namesWinners ? this::name : row -> {};
  }

  /**
   * Takes the next record, and returns the positions that it has named since the last call. A
   * record is a pack of rows, or else the positions of rows that lost before the shuffle.
   */
  Iterator<long[]> next(Iterator<Object> records) {
    Object record = records.next();
    if (record instanceof long[] positions) {
      LongStream.of(positions).forEach(named);
    } else {
      take(packs.rows((byte[]) record));
    }
    if (sorter == null && !records.hasNext()) {
      survivors.settle(stays);
    }
    return sorter == null || records.hasNext()
        ? takeNamed()
        : new PortionIterator<>(sorter.sorted(), this::compareSorted);
  }

  private void take(List<UnsafeRow> rows) {
    // An anti join must see its history first, and only the sort provides for that.
    if (sorter == null && !(layout.dropsRepeats() && survivors.bytes() < room)) {
      sorter = new RowSorter(layout, List.of());
      survivors.settle(sorter::add);
    }
    if (sorter == null) {
      survivors.expect(rows);
      rows.forEach(survivors::offer);
    } else {
      rows.forEach(sorter::add);
    }
  }

  /** Compares a portion. The rows of earlier groups can be forgotten, once in each portion. */
  private Iterator<long[]> compareSorted(Iterator<InternalRow> sorted) {
    boolean settled = false;
    for (long taken = 0; taken < PORTION_BYTES && sorted.hasNext(); ) {
      UnsafeRow row = (UnsafeRow) sorted.next();
      taken += row.getSizeInBytes();
      if (!settled && RowSorter.group(row) != group) {
        survivors.settle(stays);
        settled = true;
      }
      group = RowSorter.group(row);
      survivors.offer(row);
    }
    if (!sorted.hasNext()) {
      survivors.settle(stays);
    }
    return takeNamed();
  }

  private void name(UnsafeRow row) {
    if (!RowLayout.isOfHistory(row)) {
      named.add(row.getLong(RowLayout.POSITION));
    }
  }

  private Iterator<long[]> takeNamed() {
    long[] positions = named.build().toArray();
    named = LongStream.builder();
    return List.of(positions).iterator();
  }
}
