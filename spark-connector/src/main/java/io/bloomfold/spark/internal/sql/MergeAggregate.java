package io.bloomfold.spark.internal.sql;

import io.bloomfold.Filter;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.FilterBytes;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/** Merges a group's filters. Nulls are skipped, and a group without filters gives null. */
public final class MergeAggregate extends FilterAggregate<Optional<Filter>> {
  private static final long serialVersionUID = 1;

  public MergeAggregate(Expression filter, int mutableOffset, int inputOffset) {
    super(filter, mutableOffset, inputOffset);
  }

  @Override
  public Optional<Filter> createAggregationBuffer() {
    return Optional.empty();
  }

  @Override
  public Optional<Filter> update(Optional<Filter> buffer, InternalRow row) {
    return merge(buffer, Optional.ofNullable((byte[]) input.eval(row)).map(FilterBytes::read));
  }

  @Override
  public Optional<Filter> merge(Optional<Filter> buffer, Optional<Filter> other) {
    buffer.ifPresent(into -> other.ifPresent(from -> Access.get().merge(into, from)));
    return buffer.or(() -> other);
  }

  @Override
  public @Nullable Object eval(Optional<Filter> buffer) {
    return buffer.map(FilterAggregate::result).orElse(null);
  }

  @Override
  public byte[] serialize(Optional<Filter> buffer) {
    return buffer.map(FilterBytes::of).orElse(new byte[0]);
  }

  @Override
  public Optional<Filter> deserialize(byte[] bytes) {
    return bytes.length == 0 ? Optional.empty() : Optional.of(FilterBytes.read(bytes));
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public String prettyName() {
    return "bloomfold_merge";
  }

  @Override
  List<Object> arguments() {
    return List.of(input, mutableOffset, inputOffset);
  }

  @Override
  MergeAggregate with(Expression filter, int mutableOffset, int inputOffset) {
    return new MergeAggregate(filter, mutableOffset, inputOffset);
  }
}
