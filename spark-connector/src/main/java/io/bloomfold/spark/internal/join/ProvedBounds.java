package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.join.exec.KeyBounds;
import io.bloomfold.spark.internal.join.exec.KeyRanges;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * The sources, key types and values that get bounds. A bound goes through the source's own
 * pushdown, whose faults would lose rows, so an entry stands here only with a test of its edge
 * values in {@code BoundsTest}. Any other key is only probed.
 *
 * @param allows whether a value may be handed over
 * @param margin if not 0, each range is this much wider at both ends
 */
record ProvedBounds(Source source, Class<?> type, Predicate<Object> allows, long margin) {
  /** A kind of column that data can be skipped by. */
  enum Source {
    /** A partition column of a table of files. Spark itself compares its values with the keys. */
    PARTITION,
    PARQUET,
    DELTA,
    ICEBERG
  }

  private static final long FIRST_DAY = LocalDate.of(1901, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9998, 12, 31).toEpochDay();
  private static final long MICROS_PER_DAY = TimeUnit.DAYS.toMicros(1);

  /** A date travels as midnight in the driver's time zone, and is read in the executor's. */
  private static final long DAYS = 2;

  /** Statistics may lack a time's microseconds, and the seconds of its zone's offset. */
  private static final long MINUTE = TimeUnit.MINUTES.toMicros(1);

  /**
   * Left out are decimals in files, which Parquet wraps to the width that a file was written with,
   * and the data columns of ORC, whose statistics are coarser than its values and whose reader
   * fails on a bound if a file has another type than its table.
   */
  private static final List<ProvedBounds> ALL =
      List.of(
          new ProvedBounds(Source.PARTITION, IntegralType.class, any -> true, 0),
          new ProvedBounds(Source.PARTITION, DecimalType.class, any -> true, 0),
          new ProvedBounds(Source.PARTITION, StringType.class, any -> true, 0),
          new ProvedBounds(Source.PARTITION, DateType.class, any -> true, 0),
          new ProvedBounds(Source.PARTITION, TimestampType.class, any -> true, 0),
          new ProvedBounds(Source.PARTITION, TimestampNTZType.class, any -> true, 0),
          new ProvedBounds(Source.PARQUET, IntegerType.class, any -> true, 0),
          new ProvedBounds(Source.PARQUET, LongType.class, any -> true, 0),
          new ProvedBounds(Source.PARQUET, StringType.class, ProvedBounds::isUtf8, 0),
          new ProvedBounds(Source.PARQUET, DateType.class, ProvedBounds::isModernDay, DAYS),
          new ProvedBounds(Source.PARQUET, TimestampType.class, ProvedBounds::isModern, MINUTE),
          new ProvedBounds(Source.DELTA, IntegerType.class, any -> true, 0),
          new ProvedBounds(Source.DELTA, LongType.class, any -> true, 0),
          new ProvedBounds(Source.DELTA, StringType.class, ProvedBounds::isAscii, 0),
          new ProvedBounds(Source.DELTA, DateType.class, ProvedBounds::isModernDay, DAYS),
          new ProvedBounds(Source.DELTA, TimestampType.class, ProvedBounds::isModern, MINUTE),
          new ProvedBounds(Source.ICEBERG, IntegerType.class, any -> true, 0),
          new ProvedBounds(Source.ICEBERG, LongType.class, any -> true, 0),
          new ProvedBounds(Source.ICEBERG, StringType.class, ProvedBounds::isUtf8, 0),
          new ProvedBounds(Source.ICEBERG, DateType.class, ProvedBounds::isModernDay, 0),
          new ProvedBounds(Source.ICEBERG, TimestampType.class, ProvedBounds::isModern, 0));

  static Optional<ProvedBounds> of(Source source, DataType type) {
    return ALL.stream().filter(row -> row.source == source && row.type.isInstance(type)).findAny();
  }

  /** Returns all keys, if they are few enough and may all be handed over. */
  Optional<Set<Object>> list(KeyBounds keys) {
    return keys.values().filter(all -> all.stream().allMatch(allows));
  }

  /** Returns the condition that a key lies in one of the keys' ranges, if that rules out any. */
  Optional<Expression> ranges(KeyBounds keys, Expression key) {
    List<Optional<Expression>> tests =
        keys.ranges().stream().map(range -> within(range, key)).toList();
    return tests.contains(Optional.empty())
        ? Optional.empty()
        : tests.stream().flatMap(Optional::stream).reduce(Or::new);
  }

  /** A range is open at an end that may not be handed over. */
  private Optional<Expression> within(KeyRanges.Range range, Expression key) {
    Optional<Literal> low = Optional.of(range.low()).filter(allows).map(end -> move(end, -1, key));
    Optional<Literal> high = Optional.of(range.high()).filter(allows).map(end -> move(end, 1, key));
    if (low.equals(high)) {
      // Parquet tests an equality against its dictionaries and Bloom filters too.
      return low.map(value -> new EqualTo(key, value));
    }
    return Stream.<Expression>concat(
            low.stream().map(end -> new GreaterThanOrEqual(key, end)),
            high.stream().map(end -> new LessThanOrEqual(key, end)))
        .reduce(And::new);
  }

  private Literal move(Object end, int sign, Expression key) {
    if (end instanceof Integer days) {
      return new Literal(days + sign * (int) margin, key.dataType());
    }
    return new Literal(end instanceof Long micros ? micros + sign * margin : end, key.dataType());
  }

  /** Sources get strings as Java's, which changes those that are not valid UTF-8. */
  private static boolean isUtf8(Object text) {
    return UTF8String.fromString(text.toString()).equals(text);
  }

  /** Delta cuts and re-encodes its statistics, which keeps only their order to ASCII. */
  private static boolean isAscii(Object text) {
    return text.toString().chars().allMatch(letter -> letter < Byte.MAX_VALUE);
  }

  /** Earlier days differ between calendars, and later years have five digits. */
  private static boolean isModernDay(Object day) {
    return FIRST_DAY <= ((Number) day).longValue() && ((Number) day).longValue() <= LAST_DAY;
  }

  private static boolean isModern(Object micros) {
    return isModernDay(Math.floorDiv((Long) micros, MICROS_PER_DAY));
  }
}
