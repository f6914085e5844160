package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.shim.Seqs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.LazilyGeneratedOrdering;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter.PrefixComputer;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.collection.unsafe.sort.PrefixComparators;

/**
 * Sorts a dedup's rows by their hashes, with Spark's sort, which spills. Among rows of one {@link
 * #group}, those of the history come first.
 */
final class RowSorter {
  private static final long PAGE_BYTES = 4 << 20;

  private final UnsafeExternalRowSorter sorter;

  /** Takes the order of the rows that tie so far. An empty one allows a radix sort. */
  RowSorter(RowLayout layout, List<SortOrder> ties) {
    StructType schema = new StructType();
    for (DataType type : layout.types()) {
      schema = schema.add("field", type);
    }
    try {
      sorter =
          UnsafeExternalRowSorter.create(
              schema,
              new LazilyGeneratedOrdering(Seqs.of(ties)),
              PrefixComparators.LONG,
              new ByGroup(),
              Math.min(PAGE_BYTES, SparkEnv.get().memoryManager().pageSizeBytes()),
              ties.isEmpty());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Sorts each partition, so that a position names a row although a shuffle gives another order on
   * each read. Only rows with the same key and ordering can change places, and either may stay.
   */
  static JavaRDD<InternalRow> inOneOrder(JavaRDD<InternalRow> rows, RowLayout layout) {
    return rows.mapPartitions(
        own -> {
          RowSorter sorter = new RowSorter(layout, layout.byOrderingAndKey());
          own.forEachRemaining(row -> sorter.add((UnsafeRow) row));
          return sorter.sorted();
        });
  }

  /** Rows that share these bits are sorted together. */
  static long group(InternalRow row) {
    return row.isNullAt(RowLayout.HASH) ? 0 : row.getLong(RowLayout.HASH) & ~1L;
  }

  void add(UnsafeRow row) {
    try {
      sorter.insertRow(row);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Iterator<InternalRow> sorted() {
    try {
      return Seqs.iterator(sorter.sort());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class ByGroup extends PrefixComputer {
    private final Prefix prefix = new Prefix();

    @Override
    public Prefix computePrefix(InternalRow row) {
      prefix.value = group(row) | (RowLayout.isOfHistory(row) ? 0 : 1);
      return prefix;
    }
  }
}
