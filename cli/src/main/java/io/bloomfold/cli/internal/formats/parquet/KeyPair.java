package io.bloomfold.cli.internal.formats.parquet;

import static java.time.ZoneOffset.UTC;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import io.bloomfold.cli.internal.formats.parquet.Scalar.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.jspecify.annotations.Nullable;

/**
 * A join's key on its two sides, which are compared by value. Where the types differ, one side is
 * converted to the other's, and a value that has no equal there becomes null, so it matches
 * nothing.
 *
 * @param zone that of a text that is compared with an instant and gives no offset
 */
public record KeyPair(String name, TableColumn left, TableColumn right, ZoneId zone) {
  private static final List<Set<Kind>> COMPARABLE =
      List.of(
          Set.of(Kind.EXACT, Kind.FLOATING, Kind.HALF),
          Set.of(Kind.DATE, Kind.LOCAL_TIMESTAMP),
          Set.of(Kind.INT96, Kind.LOCAL_TIMESTAMP),
          Set.of(Kind.INT96, Kind.INSTANT),
          Set.of(Kind.TIME),
          Set.of(Kind.BYTES, Kind.UUID));

  private static final TableColumn FLOAT =
      new TableColumn(
          Types.optional(PrimitiveTypeName.FLOAT).named("float"),
          DataTypes.FloatType,
          WriterNotes.NONE);

  private static final DateTimeFormatter TIMESTAMP =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendPattern("['T'][ ]")
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .appendPattern("[ ][XXXXX][XXXX][X][VV]")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  /** Refuses types whose values cannot be compared. */
  public void requireComparable() throws IOException {
    Kind one = kind(left);
    Kind other = kind(right);
    boolean textual =
        (one == Kind.TEXT || other == Kind.TEXT)
            && List.of(one, other).stream().noneMatch(Set.of(Kind.OTHER, Kind.INTERVAL)::contains);
    if (!alike(left, right)
        && !textual
        && COMPARABLE.stream().noneMatch(kinds -> kinds.contains(one) && kinds.contains(other))) {
      throw new IOException(mismatch() + ", which cannot be compared; give it one type");
    }
  }

  /** Returns the two sides' values in one type. */
  public List<Column> compared(Column one, Column other) {
    if (alike(left, right)) {
      return List.of(Meanings.comparable(one, left), Meanings.comparable(other, right));
    }
    Column first = kind(left) == Kind.HALF ? Meanings.widened(one) : one;
    Column second = kind(right) == Kind.HALF ? Meanings.widened(other) : other;
    TableColumn firstType = kind(left) == Kind.HALF ? FLOAT : left;
    TableColumn secondType = kind(right) == Kind.HALF ? FLOAT : right;
    if (isLongOrText(left) && isLongOrText(right)) {
      // A cast leaves the join its filter, which a function of ours would not.
      return List.of(one.cast(DataTypes.LongType), other.cast(DataTypes.LongType));
    } else if (kind(firstType) == Kind.FLOATING && kind(secondType) == Kind.FLOATING) {
      return List.of(first.cast(DataTypes.DoubleType), second.cast(DataTypes.DoubleType));
    }
    return kind(left) == Kind.TEXT
        ? List.of(convert(first, firstType, secondType), second)
        : List.of(first, convert(second, secondType, firstType));
  }

  /** Returns the type of a Parquet column that takes the key from either side. */
  public TableColumn shared() throws IOException {
    boolean numbers = kind(left) == Kind.EXACT && kind(right) == Kind.EXACT;
    Type both = numbers ? new ParquetTypes(false).merge(left.type(), right.type()) : null;
    if (both != null && !left.carrier().equals(right.carrier())) {
      return new TableColumn(both, new ParquetTypes(false).carrier(both), WriterNotes.NONE);
    }
    boolean fixedBytes =
        Set.of(Kind.BYTES, Kind.UUID, Kind.HALF).contains(kind(left))
            && left.type().asPrimitiveType().getTypeLength() > 0;
    boolean parsed = kind(left) == Kind.UUID && kind(right) == Kind.TEXT;
    boolean nested = !left.type().isPrimitive();
    if ((nested || (fixedBytes && !parsed)) && !stored(left).equals(stored(right))) {
      throw new IOException(mismatch() + ", which one column cannot hold; give it one type");
    }
    return left;
  }

  /** Returns the key of a row that may have only one side, as {@link #shared} carries it. */
  public Column either(Column one, Column other) throws IOException {
    TableColumn type = shared();
    if (kind(left) == Kind.TEXT) {
      return functions.coalesce(one, Meanings.text(other, right, zone));
    } else if (stored(left).equals(stored(right)) && left.carrier().equals(right.carrier())) {
      return functions.coalesce(one, other);
    }
    Column refusal =
        functions.raise_error(
            functions.concat(
                lit(mismatch() + ", and the left type cannot hold "),
                Meanings.text(other, right, zone),
                lit("; swap the sides, or give it one type")));
    Column converted =
        kind(right) == Kind.HALF
            ? convert(Meanings.widened(other), FLOAT, type)
            : convert(other, right, type);
    return functions.coalesce(
        one.cast(type.carrier()), converted, when(other.isNotNull(), refusal));
  }

  private Column convert(Column value, TableColumn from, TableColumn to) {
    Scalar source = Scalar.of(from);
    Scalar target = Scalar.of(to);
    boolean text = source.kind() == Kind.TEXT;
    boolean sparkReads = Set.of(Kind.BOOLEAN, Kind.FLOATING).contains(target.kind());
    if (target.kind() == Kind.BYTES || source.kind() == Kind.BYTES || (text && sparkReads)) {
      return value.cast(to.carrier());
    } else if (text) {
      String complaint = mismatch();
      ZoneId local = zone;
      return Meanings.convert(
          value, to.carrier(), given -> parse((String) given, target, local, complaint));
    }
    return Meanings.convert(
        value,
        to.carrier(),
        given -> {
          BigDecimal number = source.number(given);
          return number == null ? null : target.value(number);
        });
  }

  private static @Nullable Object parse(String given, Scalar target, ZoneId zone, String mismatch) {
    String text = given.strip();
    try {
      return switch (target.kind()) {
        case EXACT -> target.value(new BigDecimal(text));
        case UUID -> uuid(text);
        case TIME -> target.value(BigDecimal.valueOf(LocalTime.parse(text).toNanoOfDay()));
        default -> target.value(Scalar.nanos(timestamp(text, target.kind(), zone)));
      };
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new UncheckedIOException(
          new IOException("%s, and \"%s\" is not of that type".formatted(mismatch, given), e));
    }
  }

  private static byte[] uuid(String text) {
    byte[] bytes = HexFormat.of().parseHex(text.replace("-", ""));
    if (bytes.length != 16) {
      throw new IllegalArgumentException("a UUID has 32 digits");
    }
    return bytes;
  }

  private static Instant timestamp(String text, Kind kind, ZoneId zone) {
    TemporalAccessor parsed = TIMESTAMP.parse(text);
    LocalTime time = parsed.query(TemporalQueries.localTime());
    ZoneId given = parsed.query(TemporalQueries.zone());
    LocalDateTime local = LocalDate.from(parsed).atTime(time == null ? LocalTime.MIDNIGHT : time);
    if (kind == Kind.INSTANT || kind == Kind.INT96) {
      return local.atZone(given == null ? zone : given).toInstant();
    } else if (given != null) {
      throw new DateTimeException("a local time has no offset");
    }
    return local.toInstant(UTC);
  }

  /** Returns whether equal carriers are equal values. */
  private static boolean alike(TableColumn one, TableColumn other) {
    List<TableColumn> first = one.parts();
    List<TableColumn> second = other.parts();
    if (!first.isEmpty()) {
      return one.carrier().equals(other.carrier())
          && IntStream.range(0, first.size()).allMatch(i -> alike(first.get(i), second.get(i)));
    }
    return one.carrier().equals(other.carrier())
        && one.notes().duration().equals(other.notes().duration())
        && ((one.isKnownToSpark() && other.isKnownToSpark()) || stored(one).equals(stored(other)));
  }

  private static String stored(TableColumn column) {
    return column.named("key").optional().type() + column.notes().duration();
  }

  private static boolean isLongOrText(TableColumn column) {
    return kind(column) == Kind.TEXT
        || (kind(column) == Kind.EXACT && column.carrier() instanceof IntegralType);
  }

  private static Kind kind(TableColumn column) {
    return Scalar.of(column).kind();
  }

  private String mismatch() {
    return "the key \"%s\" is %s on the left and %s on the right"
        .formatted(name, left.typeName(), right.typeName());
  }
}
