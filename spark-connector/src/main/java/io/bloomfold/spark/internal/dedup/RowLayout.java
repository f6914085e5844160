package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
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

  /** Gives rows this layout, by cutting off fields or adding null ones. */
  JavaRDD<InternalRow> fit(JavaRDD<InternalRow> rows, int fields) {
    if (fields == width()) {
      return rows;
    }
    List<Expression> fitted =
        IntStream.range(0, width())
            .mapToObj(at -> at < fields ? field(at) : new Literal(null, types.get(at)))
            .toList();
    return Plans.project(rows, fitted);
  }

  /** Returns the hash of a row that has one, computed from its key. */
  Expression hash() {
    return RowKey.hash(IntStream.range(HEADER, HEADER + keys).mapToObj(this::field).toList());
  }

  /** Returns an order in which only equal keys tie. */
  Comparator<InternalRow> byKey() {
    return ordering(IntStream.range(HEADER, HEADER + keys), List.of());
  }

  /** Returns the order of a key's rows, of which the first stays. */
  Comparator<InternalRow> byRank() {
    Comparator<InternalRow> inBatch = ordering(IntStream.of(POSITION), order);
    return (one, other) ->
        isOfHistory(one) == isOfHistory(other)
            ? inBatch.compare(one, other)
            : isOfHistory(one) ? -1 : 1;
  }

  private Comparator<InternalRow> ordering(IntStream ascending, List<SortOrder> before) {
    Stream<SortOrder> terms =
        ascending.mapToObj(
            at ->
                new SortOrder(
                    field(at), Ascending$.MODULE$, NullsFirst$.MODULE$, Seqs.of(List.of())));
    return new LazilyGeneratedOrdering(Seqs.of(Stream.concat(before.stream(), terms).toList()));
  }

  private Expression field(int at) {
    return new BoundReference(at, types.get(at), true);
  }
}
