package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.LazilyGeneratedOrdering;
import org.apache.spark.sql.types.DataType;

/**
 * The fields of a dedup's rows: the key's hash, the row's position, the key, the ordering and any
 * other columns. A <em>key row</em> ends before those others. A row whose hash is null equals no
 * other.
 *
 * @param keys how many fields the key has
 * @param order decides which row of a key stays; its terms are bound to the fields after the key
 * @param dropsRepeats false for an anti join, which drops only the keys of its history
 */
public record RowLayout(List<DataType> types, int keys, List<SortOrder> order, boolean dropsRepeats)
    implements Serializable {
  /** How many fields come before the key. */
  public static final int HEADER = 2;

  static final int HASH = 0;
  static final int POSITION = 1;

  /** The position of each of a history's rows. It comes before every other. */
  public static final long IN_HISTORY = -1;

  /** A position is a partition, and then this many bits for the row's index in it. */
  static final int INDEX_BITS = 40;

  /** Returns the layout of the key rows. */
  public RowLayout ofKeys() {
    return new RowLayout(
        List.copyOf(types.subList(0, HEADER + keys + order.size())), keys, order, dropsRepeats);
  }

  public boolean hasOtherColumns() {
    return ofKeys().width() < width();
  }

  /** Returns whether Spark's own dedup of these rows uses a hash table. Else it sorts them all. */
  public boolean suitsAHashAggregate() {
    return order.isEmpty()
        && types.subList(HEADER + keys, width()).stream().allMatch(UnsafeRow::isMutable);
  }

  int width() {
    return types.size();
  }

  static boolean isOfHistory(InternalRow row) {
    return row.getLong(POSITION) == IN_HISTORY;
  }

  /** Cuts off the columns that a key row does not have. */
  JavaRDD<InternalRow> keyRows(JavaRDD<InternalRow> rows) {
    return hasOtherColumns()
        ? Plans.project(rows, IntStream.range(0, ofKeys().width()).mapToObj(this::field).toList())
        : rows;
  }

  /** Returns the hash of a row that has one, computed from its key. */
  Expression hash() {
    return RowKey.hash(IntStream.range(HEADER, HEADER + keys).mapToObj(this::field).toList());
  }

  /** Returns an order in which only equal keys tie. */
  Comparator<InternalRow> byKey() {
    return new LazilyGeneratedOrdering(Seqs.of(terms(List.of(), HEADER, HEADER + keys)));
  }

  /** Returns an order in which rows tie only if it makes no difference which of them stays. */
  List<SortOrder> byOrderingAndKey() {
    return terms(order, HEADER, HEADER + keys);
  }

  /** Returns the order of a key's rows, of which the first stays. */
  Comparator<InternalRow> byRank() {
    Comparator<InternalRow> inBatch =
        new LazilyGeneratedOrdering(Seqs.of(terms(order, POSITION, HEADER)));
    return (one, other) ->
        isOfHistory(one) == isOfHistory(other)
            ? inBatch.compare(one, other)
            : isOfHistory(one) ? -1 : 1;
  }

  /** Returns some terms, followed by a range of fields in ascending order. */
  private List<SortOrder> terms(List<SortOrder> before, int from, int to) {
    List<SortOrder> terms = new ArrayList<>(before);
    for (int at = from; at < to; at++) {
      terms.add(
          new SortOrder(field(at), Ascending$.MODULE$, NullsFirst$.MODULE$, Seqs.of(List.of())));
    }
    return terms;
  }

  private Expression field(int at) {
    return new BoundReference(at, types.get(at), true);
  }
}
