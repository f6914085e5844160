package io.bloomfold.cli.internal.formats.parquet;

import static java.time.ZoneOffset.UTC;

import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntervalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/**
 * Converts between a column's carrier and the exact number that it stands for. A date or a time
 * stands for its nanoseconds since 1970 or since midnight.
 *
 * @param unitNanos the step of a date or a time, and 1 for anything else
 * @param scale the digits after a decimal's point
 * @param least the smallest number of steps, or of a decimal's last digit, that the type holds
 * @param most the largest
 * @param length the bytes of a type that has a fixed number of them, or 0
 */
record Scalar(
    Kind kind,
    DataType carrier,
    long unitNanos,
    int scale,
    BigInteger least,
    BigInteger most,
    int length)
    implements Serializable {
  private static final long DAY_NANOS = 86_400_000_000_000L;
  private static final int JULIAN_DAY_OF_1970 = 2_440_588;

  private static final int NANO_DIGITS = 9;

  /** What a column's values mean. */
  enum Kind {
    TEXT,
    BYTES,
    BOOLEAN,
    EXACT,
    FLOATING,
    HALF,
    DATE,
    TIME,
    LOCAL_TIMESTAMP,
    INSTANT,
    /** A timestamp that Spark takes for an instant, and pandas for a local time. */
    INT96,
    UUID,
    INTERVAL,
    OTHER
  }

  static Scalar of(TableColumn column) {
    DataType carrier = column.carrier();
    if (!column.type().isPrimitive() || !column.notes().duration().isEmpty()) {
      return of(Kind.OTHER, carrier, 1, 0);
    }
    PrimitiveType type = column.type().asPrimitiveType();
    LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
    if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
      BigInteger most = BigInteger.TEN.pow(decimal.getPrecision()).subtract(BigInteger.ONE);
      return new Scalar(
          Kind.EXACT, carrier, 1, decimal.getScale(), most.negate(), most, type.getTypeLength());
    } else if (meaning instanceof IntLogicalTypeAnnotation integer && !integer.isSigned()) {
      BigInteger most = BigInteger.TWO.pow(integer.getBitWidth()).subtract(BigInteger.ONE);
      return new Scalar(Kind.EXACT, carrier, 1, 0, BigInteger.ZERO, most, 0);
    } else if (meaning instanceof TimestampLogicalTypeAnnotation time) {
      Kind kind = time.isAdjustedToUTC() ? Kind.INSTANT : Kind.LOCAL_TIMESTAMP;
      // Milliseconds must fit a long as microseconds too.
      return of(kind, carrier, nanos(time.getUnit()), time.getUnit() == TimeUnit.MILLIS ? 54 : 64);
    } else if (meaning instanceof TimeLogicalTypeAnnotation time) {
      return of(Kind.TIME, carrier, nanos(time.getUnit()), 64);
    } else if (meaning instanceof IntervalLogicalTypeAnnotation) {
      return of(Kind.INTERVAL, carrier, 1, 0);
    } else if (LogicalTypeAnnotation.dateType().equals(meaning)) {
      return of(Kind.DATE, carrier, DAY_NANOS, 32);
    } else if (LogicalTypeAnnotation.uuidType().equals(meaning)) {
      return of(Kind.UUID, carrier, 1, 0);
    } else if (LogicalTypeAnnotation.float16Type().equals(meaning)) {
      return of(Kind.HALF, carrier, 1, 0);
    } else if (carrier instanceof IntegralType) {
      return of(Kind.EXACT, carrier, 1, carrier.defaultSize() * Byte.SIZE);
    }
    return switch (type.getPrimitiveTypeName()) {
      case INT96 ->
          carrier.equals(DataTypes.BinaryType)
              ? of(Kind.INT96, carrier, 1, 74)
              : of(Kind.INT96, carrier, 1000, 64);
      case BOOLEAN -> of(Kind.BOOLEAN, carrier, 1, 0);
      case FLOAT, DOUBLE -> of(Kind.FLOATING, carrier, 1, 0);
      default -> of(carrier instanceof StringType ? Kind.TEXT : Kind.BYTES, carrier, 1, 0);
    };
  }

  private static Scalar of(Kind kind, DataType carrier, long unitNanos, int signedBits) {
    BigInteger limit = BigInteger.ONE.shiftLeft(signedBits - 1);
    return new Scalar(
        kind, carrier, unitNanos, 0, limit.negate(), limit.subtract(BigInteger.ONE), 0);
  }

  private static long nanos(TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> 1_000_000;
      case MICROS -> 1000;
      case NANOS -> 1;
    };
  }

  /**
   * Returns the number for a value as Spark hands it to a function, or null for NaN or infinity.
   */
  @Nullable BigDecimal number(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal;
    } else if (kind == Kind.FLOATING) {
      // A fraction counts as the digits that it prints as, so that 0.1 equals the decimal 0.1.
      double real = ((Number) value).doubleValue();
      return !Double.isFinite(real)
          ? null
          : real == Math.rint(real) ? new BigDecimal(real) : new BigDecimal(value.toString());
    } else if (value instanceof Number steps) {
      return BigDecimal.valueOf(steps.longValue()).multiply(BigDecimal.valueOf(unitNanos));
    } else if (value instanceof LocalDate date) {
      return nanos(date.atStartOfDay().toInstant(UTC));
    } else if (value instanceof LocalDateTime time) {
      return nanos(time.toInstant(UTC));
    } else if (value instanceof Instant instant) {
      return nanos(instant);
    } else if (kind == Kind.INT96) {
      ByteBuffer stored = ByteBuffer.wrap((byte[]) value).order(ByteOrder.LITTLE_ENDIAN);
      long ofDay = stored.getLong();
      LocalDate day = LocalDate.ofEpochDay((long) stored.getInt() - JULIAN_DAY_OF_1970);
      return nanos(day.atStartOfDay().plusNanos(ofDay).toInstant(UTC));
    }
    return new BigDecimal(new BigInteger((byte[]) value), scale);
  }

  /** Returns the carrier's value for a number, or null if this type has none that equals it. */
  @Nullable Object value(BigDecimal number) {
    if (kind == Kind.FLOATING) {
      Number near =
          carrier.equals(DataTypes.FloatType) ? (Number) number.floatValue() : number.doubleValue();
      BigDecimal back = number(near);
      return back != null && back.compareTo(number) == 0 ? near : null;
    }
    BigDecimal whole = number.scaleByPowerOfTen(scale).stripTrailingZeros();
    BigDecimal unit = BigDecimal.valueOf(unitNanos);
    // The range is checked first, since 1e999999999 has too many digits to write out.
    if (whole.scale() > 0
        || whole.compareTo(new BigDecimal(least).multiply(unit)) < 0
        || whole.compareTo(new BigDecimal(most).multiply(unit)) > 0
        || whole.remainder(unit).signum() != 0) {
      return null;
    }
    BigInteger steps = whole.toBigInteger().divide(BigInteger.valueOf(unitNanos));
    return switch (carrier.typeName()) {
      case "byte" -> (Object) steps.byteValue();
      case "short" -> (Object) steps.shortValue();
      case "integer" -> (Object) steps.intValue();
      case "long" -> (Object) steps.longValue();
      case "date" -> LocalDate.ofEpochDay(steps.longValue());
      case "timestamp" -> instant(number);
      case "timestamp_ntz" -> LocalDateTime.ofInstant(instant(number), UTC);
      case "binary" -> kind == Kind.INT96 ? int96(instant(number)) : bytes(steps, length);
      default -> new BigDecimal(steps, scale);
    };
  }

  static BigDecimal nanos(Instant instant) {
    return BigDecimal.valueOf(instant.getEpochSecond())
        .scaleByPowerOfTen(NANO_DIGITS)
        .add(BigDecimal.valueOf(instant.getNano()));
  }

  static Instant instant(BigDecimal nanos) {
    BigDecimal[] parts = nanos.divideAndRemainder(BigDecimal.ONE.scaleByPowerOfTen(NANO_DIGITS));
    return Instant.ofEpochSecond(parts[0].longValue(), parts[1].longValue());
  }

  static byte[] int96(Instant instant) {
    LocalDateTime time = LocalDateTime.ofInstant(instant, UTC);
    return ByteBuffer.allocate(ParquetTypes.INT96_BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(time.toLocalTime().toNanoOfDay())
        .putInt((int) time.toLocalDate().toEpochDay() + JULIAN_DAY_OF_1970)
        .array();
  }

  /** Returns an integer's bytes, with its sign extended to a length. */
  static byte[] bytes(BigInteger digits, int length) {
    byte[] least = digits.toByteArray();
    byte[] all = new byte[Math.max(length, least.length)];
    Arrays.fill(all, (byte) (digits.signum() < 0 ? -1 : 0));
    System.arraycopy(least, 0, all, all.length - least.length, least.length);
    return all;
  }
}
