package io.bloomfold.spark.internal.exec;

import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The range of one key column, and its values while they are few. A scan can skip data by them. */
public final class KeyBounds implements Serializable {
  private static final long serialVersionUID = 1;

  /** Enough for the daily partitions of a few years. */
  private static final int MOST_VALUES = 1024;

  private final DataType type;
  private final Set<Object> values = new HashSet<>();
  private @Nullable Object least;
  private @Nullable Object most;

  KeyBounds(DataType type) {
    this.type = type;
  }

  /** Returns whether sources order this type as Spark does, and equal values are identical. */
  static boolean accepts(DataType type) {
    return type instanceof IntegralType
        || type instanceof DecimalType
        || type instanceof DatetimeType
        || type instanceof StringType;
  }

  /** Adds a value as Spark holds it, which may be overwritten afterwards. */
  void add(Object value) {
    if (least == null || compare(value, least) < 0) {
      least = InternalRow.copyValue(value);
    }
    if (most == null || compare(value, most) > 0) {
      most = InternalRow.copyValue(value);
    }
    if (values.size() <= MOST_VALUES && !values.contains(value)) {
      values.add(InternalRow.copyValue(value));
    }
  }

  void merge(KeyBounds other) {
    other.kept().forEach(this::add);
  }

  /** Returns all values, unless there are too many. */
  public Optional<Set<Object>> values() {
    return isUsable() && values.size() <= MOST_VALUES ? Optional.of(values) : Optional.empty();
  }

  /** Returns conditions on a column that all of the values meet. */
  public List<Expression> range(Expression column) {
    return isUsable()
        ? List.of(
            new GreaterThanOrEqual(column, new Literal(least, type)),
            new LessThanOrEqual(column, new Literal(most, type)))
        : List.of();
  }

  /** Sources get strings as Java's, which changes those that are not valid UTF-8. */
  private boolean isUsable() {
    return least != null
        && kept()
            .allMatch(
                value ->
                    !(value instanceof UTF8String text)
                        || UTF8String.fromString(text.toString()).equals(text));
  }

  private Stream<Object> kept() {
    return Stream.concat(values.stream(), Stream.of(least, most).filter(Objects::nonNull));
  }

  @SuppressWarnings("unchecked") // Spark holds each accepted type in a class that orders itself.
  private static int compare(Object one, Object other) {
    return ((Comparable<Object>) one).compareTo(other);
  }
}
