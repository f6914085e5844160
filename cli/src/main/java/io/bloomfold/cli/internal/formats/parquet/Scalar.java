package io.bloomfold.cli.internal.formats.parquet;

import static java.time.ZoneOffset.UTC;

import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/**
 * Converts between a column's physical value and the exact number that it stands for. A date or a
 * time stands for its nanoseconds since 1970 or since midnight.
 *
 * @param sparkType the type that Spark has for every value of the column, if it has one
 * @param unit what 1 stands for: the step of a date or a time, or a decimal's last digit
 * @param least the smallest number of units that the type holds
 * @param most the largest
 * @param length the bytes of a type that has a fixed number of them, or 0
 */
record Scalar(
    Kind kind,
    DataType physicalType,
    @Nullable DataType sparkType,
    BigDecimal unit,
    BigInteger least,
    BigInteger most,
    int length)
    implements Serializable {
  private static final long DAY_NANOS = 86_400_000_000_000L;
  private static final int JULIAN_DAY_OF_1970 = 2_440_588;
  private static final int NANO_DIGITS = 9;

  /** A column's logical type, without its width or unit. */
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

  static Scalar of(Type type, WriterNotes notes) {
    if (!type.isPrimitive()) {
      return of(Kind.OTHER, DataTypes.NullType, null);
    }
    PrimitiveTypeName stored = type.asPrimitiveType().getPrimitiveTypeName();
    DataType physical =
        switch (stored) {
          case BOOLEAN -> DataTypes.BooleanType;
          case INT32, INT64 -> DataTypes.LongType;
          case FLOAT -> DataTypes.FloatType;
          case DOUBLE -> DataTypes.DoubleType;
          default -> ParquetTypes.isText(type) ? DataTypes.StringType : DataTypes.BinaryType;
        };
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    if (!notes.duration().isEmpty()) {
      return of(Kind.OTHER, physical, notes.interval() == null ? physical : notes.interval());
    } else if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return decimal(decimal, physical, type.asPrimitiveType().getTypeLength());
    } else if (logical instanceof IntLogicalTypeAnnotation integer) {
      return integer(integer.getBitWidth(), integer.isSigned());
    } else if (logical instanceof TimestampLogicalTypeAnnotation time) {
      boolean instant = time.isAdjustedToUTC();
      DataType micros = instant ? DataTypes.TimestampType : DataTypes.TimestampNTZType;
      DataType spark = time.getUnit() == TimeUnit.NANOS ? null : micros;
      return of(instant ? Kind.INSTANT : Kind.LOCAL_TIMESTAMP, physical, spark)
          .counting(nanos(time.getUnit()), Long.SIZE);
    } else if (logical instanceof TimeLogicalTypeAnnotation time) {
      return of(Kind.TIME, physical, null).counting(nanos(time.getUnit()), Long.SIZE);
    }
    boolean plain = logical == null || logical.equals(LogicalTypeAnnotation.bsonType());
    return switch (plain ? stored.name() : String.valueOf(logical)) {
      case "BOOLEAN" -> of(Kind.BOOLEAN, physical, physical);
      case "INT32" -> integer(Integer.SIZE, true);
      case "INT64" -> integer(Long.SIZE, true);
      // Spark itself writes whole microseconds, but other writers may not.
      case "INT96" ->
          of(Kind.INT96, physical, notes.spark() == null ? null : DataTypes.TimestampType)
              .counting(1, 74);
      case "FLOAT", "DOUBLE" -> of(Kind.FLOATING, physical, physical);
      case "STRING", "ENUM", "JSON" -> of(Kind.TEXT, physical, physical);
      case "DATE" -> of(Kind.DATE, physical, DataTypes.DateType).counting(DAY_NANOS, Integer.SIZE);
      case "INTERVAL" -> of(Kind.INTERVAL, physical, null);
      case "UUID" -> of(Kind.UUID, physical, null);
      case "FLOAT16" -> of(Kind.HALF, physical, null);
      case "UNKNOWN" -> of(Kind.EXACT, physical, null).counting(1, Integer.SIZE);
      default -> of(Kind.BYTES, physical, plain ? physical : null);
    };
  }

  private static Scalar of(Kind kind, DataType physical, @Nullable DataType spark) {
    return new Scalar(kind, physical, spark, BigDecimal.ONE, BigInteger.ZERO, BigInteger.ZERO, 0);
  }

  private Scalar counting(long unitNanos, int signedBits) {
    BigInteger least = BigInteger.ONE.shiftLeft(signedBits - 1).negate();
    return new Scalar(
        kind, physicalType, sparkType, BigDecimal.valueOf(unitNanos), least, least.not(), 0);
  }

  private static Scalar integer(int bits, boolean signed) {
    DataType spark =
        switch (signed ? bits : 2 * bits) {
          case Byte.SIZE -> DataTypes.ByteType;
          case Short.SIZE -> DataTypes.ShortType;
          case Integer.SIZE -> DataTypes.IntegerType;
          case Long.SIZE -> DataTypes.LongType;
          default -> DataTypes.createDecimalType(20, 0);
        };
    BigInteger most = BigInteger.ONE.shiftLeft(signed ? bits - 1 : bits).subtract(BigInteger.ONE);
    BigInteger least = signed ? most.not() : BigInteger.ZERO;
    return new Scalar(Kind.EXACT, DataTypes.LongType, spark, BigDecimal.ONE, least, most, 0);
  }

  private static Scalar decimal(DecimalLogicalTypeAnnotation type, DataType physical, int length) {
    DataType spark =
        type.getPrecision() > DecimalType.MAX_PRECISION()
            ? null
            : DataTypes.createDecimalType(type.getPrecision(), type.getScale());
    BigInteger most = BigInteger.TEN.pow(type.getPrecision()).subtract(BigInteger.ONE);
    BigDecimal unit = BigDecimal.valueOf(1, type.getScale());
    return new Scalar(Kind.EXACT, physical, spark, unit, most.negate(), most, length);
  }

  private static long nanos(TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> 1_000_000;
      case MICROS -> 1000;
      case NANOS -> 1;
    };
  }

  /** Returns the number that a physical value stands for, or null for NaN or infinity. */
  @Nullable BigDecimal number(Object value) {
    if (kind == Kind.FLOATING) {
      // A fraction counts as the digits that it prints as, so that 0.1 equals the decimal 0.1.
      double real = ((Number) value).doubleValue();
      return !Double.isFinite(real)
          ? null
          : real == Math.rint(real) ? new BigDecimal(real) : new BigDecimal(value.toString());
    } else if (value instanceof Long units) {
      boolean unsigned = units < 0 && least.signum() == 0;
      return unit.multiply(
          unsigned ? new BigDecimal(Long.toUnsignedString(units)) : BigDecimal.valueOf(units));
    } else if (kind == Kind.INT96) {
      NanoTime stored = NanoTime.fromBinary(Binary.fromConstantByteArray((byte[]) value));
      LocalDate day = LocalDate.ofEpochDay((long) stored.getJulianDay() - JULIAN_DAY_OF_1970);
      return nanos(day.atStartOfDay().plusNanos(stored.getTimeOfDayNanos()).toInstant(UTC));
    }
    return unit.multiply(new BigDecimal(new BigInteger((byte[]) value)));
  }

  /** Returns the physical value for a number, or null if this type has none that equals it. */
  @Nullable Object value(BigDecimal number) {
    if (kind == Kind.FLOATING) {
      boolean single = physicalType.equals(DataTypes.FloatType);
      Number near = single ? (Number) number.floatValue() : (Number) number.doubleValue();
      BigDecimal back = number(near);
      return back != null && back.compareTo(number) == 0 ? near : null;
    }
    // The range and the scale are checked first, since 1e999999999 has too many digits to divide.
    BigDecimal exact = number.stripTrailingZeros();
    if (exact.scale() > unit.scale()
        || exact.compareTo(unit.multiply(new BigDecimal(least))) < 0
        || exact.compareTo(unit.multiply(new BigDecimal(most))) > 0) {
      return null;
    }
    BigInteger[] units =
        exact.setScale(unit.scale()).unscaledValue().divideAndRemainder(unit.unscaledValue());
    if (units[1].signum() != 0) {
      return null;
    } else if (physicalType.equals(DataTypes.LongType)) {
      return units[0].longValue();
    }
    return kind == Kind.INT96 ? int96(instant(exact)) : bytes(units[0], length);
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

  private static byte[] int96(Instant instant) {
    LocalDateTime time = LocalDateTime.ofInstant(instant, UTC);
    int day = (int) time.toLocalDate().toEpochDay() + JULIAN_DAY_OF_1970;
    return new NanoTime(day, time.toLocalTime().toNanoOfDay()).toBinary().getBytes();
  }

  /** Returns an integer's bytes, with its sign extended to a length. */
  private static byte[] bytes(BigInteger digits, int length) {
    byte[] least = digits.toByteArray();
    byte[] all = new byte[Math.max(length, least.length)];
    Arrays.fill(all, (byte) (digits.signum() < 0 ? -1 : 0));
    System.arraycopy(least, 0, all, all.length - least.length, least.length);
    return all;
  }
}
