package io.bloomfold.spark.internal.sql;

import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.internal.FilterBytes;
import io.bloomfold.spark.internal.probe.Probe;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * Turns a function's binary argument into a filter. A constant filter is broadcast instead, and its
 * argument is {@link #PLACEHOLDER}.
 */
public final class FilterArgument implements Serializable {
  private static final long serialVersionUID = 1;

  static final Literal PLACEHOLDER = new Literal(new byte[0], DataTypes.BinaryType);

  private final @Nullable Probe constant;
  private transient @Nullable Parsed last;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared as a record.
  private record Parsed(byte[] bytes, Filter filter) {}

  FilterArgument(@Nullable Probe constant) {
    this.constant = constant;
  }

  /** Returns the type of the filter's keys, as far as it is known before the query runs. */
  KeyType keyType() {
    return constant == null ? KeyType.MIXED : constant.keyType();
  }

  /** Returns a row's filter, which must not be changed. Generated code calls this. */
  public Filter of(byte[] bytes, KeyType keys) {
    Parsed parsed = last;
    // A subquery gives the same array each time, which ends the comparison at once.
    if (parsed == null || !Arrays.equals(parsed.bytes, bytes)) {
      parsed = new Parsed(bytes, constant == null ? FilterBytes.read(bytes) : constant.filter());
      parsed.filter.keyType().requireCompatible(keys);
      last = parsed;
    }
    return parsed.filter;
  }

  /** Returns Java code that does what {@link #of} does. */
  String code(CodegenContext context, ExprCode bytes, KeyType keys) {
    return "%s.of((byte[]) %s, %s)"
        .formatted(
            context.addReferenceObj("reader", this, FilterArgument.class.getName()),
            bytes.value(),
            context.addReferenceObj("keyType", keys, KeyType.class.getName()));
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof FilterArgument other && Objects.equals(constant, other.constant);
  }

  @Override
  public int hashCode() {
    return Objects.hashCode(constant);
  }

  @Override
  public String toString() {
    return Objects.toString(constant, "a binary filter");
  }
}
