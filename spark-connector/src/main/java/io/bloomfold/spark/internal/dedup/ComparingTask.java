package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.build.MemoryLimits;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shuffle.PortionIterator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.LazilyGeneratedOrdering;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter.PrefixComputer;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.collection.unsafe.sort.PrefixComparators;
import org.jspecify.annotations.Nullable;

/**
 * Compares the suspects that one task receives: in a hash table while they fit, and else after
 * Spark's sort by their hashes, which spills.
 */
final class ComparingTask {
  private static final int PORTION_BYTES = 1 << 18;
  private static final long PAGE_BYTES = 4 << 20;

  private final long room = MemoryLimits.taskBytes() / 2;
  private final RowLayout layout;
  private final PackedRows packs;
  private final Survivors survivors;
  private LongStream.Builder lost = LongStream.builder();

  /** Null while the rows fit. */
  private @Nullable UnsafeExternalRowSorter sorter;

  /** What has been decided since the last outcome. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared, and too large to box.
  record Outcome(List<UnsafeRow> kept, long[] lost) {}

  ComparingTask(RowLayout layout) {
    this.layout = layout;
    this.packs = new PackedRows(layout);
    this.survivors = new Survivors(layout, row -> lost.add(row.getLong(RowLayout.POSITION)));
  }

  /** Takes packs of rows, and the positions of rows that lost before the shuffle. */
  Iterator<Outcome> run(Iterator<Object> records) {
    return new PortionIterator<>(
        records,
        rest -> {
          try {
            Iterator<Outcome> now = List.of(take(rest.next())).iterator();
            return rest.hasNext()
                ? now
                : new PortionIterator<>(List.of(now, finish()).iterator(), Iterator::next);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private Outcome take(Object record) throws IOException {
    if (record instanceof long[] positions) {
      return new Outcome(List.of(), positions);
    }
    List<UnsafeRow> rows = packs.rows((byte[]) record);
    // An anti join must see its history first, and only the sort provides for that.
    if (sorter == null && !(layout.dropsRepeats() && survivors.bytes() < room)) {
      sorter = newSorter();
      survivors.settle();
      rows.addAll(survivors.takeKept());
    }
    if (sorter == null) {
      survivors.expect(rows);
      rows.forEach(survivors::offer);
    } else {
      for (UnsafeRow row : rows) {
        sorter.insertRow(row);
      }
    }
    return outcome();
  }

  private Iterator<Outcome> finish() throws IOException {
    survivors.settle();
    return sorter == null
        ? List.of(outcome()).iterator()
        : compareSorted(Seqs.iterator(sorter.sort()));
  }

  private Outcome outcome() {
    Outcome outcome = new Outcome(survivors.takeKept(), lost.build().toArray());
    lost = LongStream.builder();
    return outcome;
  }

  /** Rows that share these bits are sorted together, with those of the history first. */
  private static long group(InternalRow row) {
    return row.getLong(RowLayout.HASH) & ~1L;
  }

  private static final class ByGroup extends PrefixComputer {
    private final Prefix prefix = new Prefix();

    @Override
    public Prefix computePrefix(InternalRow row) {
      prefix.value = group(row) | (RowLayout.isOfHistory(row) ? 0 : 1);
      return prefix;
    }
  }

  private UnsafeExternalRowSorter newSorter() throws IOException {
    StructType schema = new StructType();
    for (DataType type : layout.types()) {
      schema = schema.add("field", type);
    }
    return UnsafeExternalRowSorter.create(
        schema,
        new LazilyGeneratedOrdering(Seqs.of(List.of())),
        PrefixComparators.LONG,
        new ByGroup(),
        Math.min(PAGE_BYTES, SparkEnv.get().memoryManager().pageSizeBytes()),
        true);
  }

  private Iterator<Outcome> compareSorted(Iterator<InternalRow> sorted) {
    long[] current = {0};
    return new PortionIterator<>(
        sorted,
        rest -> {
          boolean settled = false;
          for (long taken = 0; taken < PORTION_BYTES && rest.hasNext(); ) {
            UnsafeRow row = (UnsafeRow) rest.next();
            taken += row.getSizeInBytes();
            if (!settled && group(row) != current[0]) {
              survivors.settle();
              settled = true;
            }
            current[0] = group(row);
            survivors.offer(row);
          }
          if (!rest.hasNext()) {
            survivors.settle();
          }
          return List.of(outcome()).iterator();
        });
  }
}
