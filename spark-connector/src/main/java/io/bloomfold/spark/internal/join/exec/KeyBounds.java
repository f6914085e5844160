package io.bloomfold.spark.internal.join.exec;

import io.bloomfold.spark.internal.shim.Seqs;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;

/**
 * The ranges of one key column, and its values while they are few. A scan can skip data by them.
 */
public final class KeyBounds implements Serializable {
  private static final long serialVersionUID = 1;

  /** Enough for the daily partitions of a few years. */
  private static final int MOST_VALUES = 1024;

  private final DataType type;
  private final Set<Object> values = new HashSet<>();
  private final KeyRanges ranges = new KeyRanges();

  KeyBounds(DataType type) {
    this.type = type;
  }

  /** Returns whether values of this type are ordered, and equal ones are identical. */
  static boolean accepts(DataType type) {
    return type instanceof IntegralType
        || type instanceof DecimalType
        || type instanceof DatetimeType
        || type instanceof StringType;
  }

  /** Adds a value as Spark holds it, which may be overwritten afterwards. */
  void add(Object value) {
    ranges.add(value, value);
    if (values.size() <= MOST_VALUES && !values.contains(value)) {
      values.add(InternalRow.copyValue(value));
    }
  }

  void merge(KeyBounds other) {
    other.values.forEach(this::add);
    other.ranges().forEach(range -> ranges.add(range.low(), range.high()));
  }

  /** Returns all values, unless there are none or too many. */
  public Optional<Set<Object>> values() {
    return Optional.of(values).filter(all -> !all.isEmpty() && all.size() <= MOST_VALUES);
  }

  public List<KeyRanges.Range> ranges() {
    return ranges.list();
  }

  /** Returns the strictest condition on a key that all of the values meet. */
  Optional<Expression> test(Expression key) {
    return values()
        .<Expression>map(all -> new InSet(key, Seqs.of(List.copyOf(all)).toSet()))
        .or(() -> ranges().stream().map(range -> within(key, range)).reduce(Or::new));
  }

  private Expression within(Expression key, KeyRanges.Range range) {
    return new And(
        new GreaterThanOrEqual(key, new Literal(range.low(), type)),
        new LessThanOrEqual(key, new Literal(range.high(), type)));
  }
}
