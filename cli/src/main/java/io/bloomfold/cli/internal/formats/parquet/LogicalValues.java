package io.bloomfold.cli.internal.formats.parquet;

import static java.time.ZoneOffset.UTC;
import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.when;

import io.bloomfold.cli.internal.formats.parquet.Scalar.Kind;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.BiFunction;
import org.apache.arrow.memory.util.Float16;
import org.apache.parquet.io.api.Binary;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.apache.spark.unsafe.types.VariantVal;
import org.jspecify.annotations.Nullable;

/** Spark expressions that turn a column's physical values into what they stand for. */
public final class LogicalValues {
  private static final DateTimeFormatter JSON_TIME =
      new DateTimeFormatterBuilder()
          .appendPattern("HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 6, 9, true)
          .toFormatter(Locale.ROOT);

  private LogicalValues() {}

  /** Returns a value as a field of CSV. What is nested becomes JSON. */
  public static Column text(Column value, TableColumn column, ZoneId zone) {
    if (column.isText()) {
      return value;
    }
    return column.type().isPrimitive() || ParquetTypes.isVariant(column.type())
        ? printable(value, column, zone, false).cast(DataTypes.StringType)
        : when(value.isNotNull(), json(value, column, zone));
  }

  /** Returns a value as JSON, in which a null is {@code null}. */
  public static Column json(Column value, TableColumn column, ZoneId zone) {
    // Spark turns only containers into JSON.
    Column list = functions.array(printable(value, column, zone, true));
    return functions.regexp_extract(functions.to_json(list), "(?s)^.(.*).$", 1);
  }

  /** Returns a value as Spark's own type for it, or as it is if Spark has none. */
  public static Column typed(Column value, TableColumn column) {
    if (column.sparkType().equals(column.physicalType())) {
      return value;
    } else if (ParquetTypes.isVariant(column.type())) {
      return convert(
          value,
          DataTypes.VariantType,
          pair -> new VariantVal(((Row) pair).getAs(1), ((Row) pair).getAs(0)));
    } else if (!column.type().isPrimitive()) {
      return rebuilt(value, column, LogicalValues::typed);
    }
    Scalar scalar = column.scalar();
    DataType type = column.sparkType();
    if (type instanceof DecimalType) {
      return convert(value, type, stored -> number(scalar, stored));
    } else if (type instanceof DayTimeIntervalType) {
      return convert(value, type, micros -> Duration.of((Long) micros, ChronoUnit.MICROS));
    } else if (type instanceof YearMonthIntervalType) {
      return convert(value, type, months -> Period.ofMonths(((Long) months).intValue()));
    }
    return switch (scalar.kind()) {
      case DATE -> functions.date_from_unix_date(value.cast(DataTypes.IntegerType));
      case INSTANT, INT96 -> convert(value, type, v -> Scalar.instant(number(scalar, v)));
      case LOCAL_TIMESTAMP ->
          convert(
              value, type, v -> LocalDateTime.ofInstant(Scalar.instant(number(scalar, v)), UTC));
      default -> value.cast(type);
    };
  }

  /** Returns a value that Spark can group by. Maps are equal whatever their entries' order. */
  public static Column comparable(Column value, TableColumn column) {
    boolean unordered =
        column.sparkType().existsRecursively(t -> t instanceof MapType || t instanceof VariantType);
    return unordered ? comparable(value, column, (leaf, type) -> leaf) : value;
  }

  /** Also changes each primitive value in it. */
  static Column comparable(
      Column value, TableColumn column, BiFunction<Column, TableColumn, Column> leaf) {
    if (column.type().isPrimitive()) {
      return leaf.apply(value, column);
    } else if (ParquetTypes.isVariant(column.type())) {
      return functions.to_json(typed(value, column));
    }
    Column parts = eachPart(value, column, (part, type) -> comparable(part, type, leaf));
    return ParquetTypes.isMap(column.type()) ? functions.sort_array(parts) : parts;
  }

  /** Returns a UUID's usual text. */
  public static Column uuid(Column bytes) {
    return functions.regexp_replace(
        functions.lower(functions.hex(bytes)), "(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-");
  }

  /** Applies a function to each value that is not null. */
  static Column convert(Column value, DataType result, UDF1<Object, @Nullable Object> conversion) {
    UDF1<@Nullable Object, @Nullable Object> function =
        given -> given == null ? null : conversion.call(given);
    return functions.udf(function, result).apply(value);
  }

  /** Returns FLOAT16 values as floats. */
  static Column widened(Column half) {
    return convert(
        half,
        DataTypes.FloatType,
        value ->
            Float16.toFloat(Binary.fromConstantByteArray((byte[]) value).get2BytesLittleEndian()));
  }

  /** Replaces what Spark would print as a bare number or bytes, or with fewer digits. */
  private static Column printable(Column value, TableColumn column, ZoneId zone, boolean json) {
    if (column.isStruct() || column.isRepeated()) {
      return rebuilt(value, column, (part, type) -> printable(part, type, zone, true));
    }
    Scalar scalar = column.scalar();
    return switch (scalar.kind()) {
      case UUID -> uuid(value);
      case HALF -> widened(value);
      case INTERVAL -> convert(value, DataTypes.StringType, bytes -> interval((byte[]) bytes));
      case TIME, LOCAL_TIMESTAMP, INSTANT, INT96 ->
          convert(value, DataTypes.StringType, v -> time(scalar, v, zone, json));
      case EXACT ->
          column.isKnownToSpark()
              ? typed(value, column)
              : convert(value, DataTypes.StringType, v -> number(scalar, v).toPlainString());
      default -> typed(value, column);
    };
  }

  /** Changes each part of a struct, list or map, and makes Spark's map of a map's entries. */
  private static Column rebuilt(
      Column value, TableColumn column, BiFunction<Column, TableColumn, Column> change) {
    Column parts = eachPart(value, column, change);
    return ParquetTypes.isMap(column.type()) ? functions.map_from_entries(parts) : parts;
  }

  private static Column eachPart(
      Column value, TableColumn column, BiFunction<Column, TableColumn, Column> change) {
    List<TableColumn> parts = column.parts();
    if (column.isRepeated()) {
      return functions.transform(value, element -> change.apply(element, parts.get(0)));
    }
    return when(
        value.isNotNull(),
        functions.struct(
            parts.stream()
                .map(part -> change.apply(value.getField(part.name()), part).as(part.name()))
                .toArray(Column[]::new)));
  }

  private static BigDecimal number(Scalar scalar, Object value) {
    return requireNonNull(scalar.number(value));
  }

  /** Returns months, days and milliseconds in the form of ISO 8601. */
  private static String interval(byte[] bytes) {
    ByteBuffer parts = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    return "P%sM%sD%s"
        .formatted(
            Integer.toUnsignedLong(parts.getInt()),
            Integer.toUnsignedLong(parts.getInt()),
            Duration.ofMillis(Integer.toUnsignedLong(parts.getInt())).toString().substring(1));
  }

  /** Prints a time with all of its digits, and an instant with its offset. */
  private static String time(Scalar scalar, Object value, ZoneId zone, boolean json) {
    boolean instant = scalar.kind() == Kind.INSTANT || scalar.kind() == Kind.INT96;
    OffsetDateTime time =
        OffsetDateTime.ofInstant(Scalar.instant(number(scalar, value)), instant ? zone : UTC);
    String date = scalar.kind() == Kind.TIME ? "" : time.toLocalDate() + (json ? "T" : " ");
    String clock = (json ? JSON_TIME : DateTimeFormatter.ISO_LOCAL_TIME).format(time);
    return date + clock + (instant ? time.getOffset().getId() : "");
  }
}
