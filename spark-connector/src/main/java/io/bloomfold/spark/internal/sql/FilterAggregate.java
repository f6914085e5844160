package io.bloomfold.spark.internal.sql;

import io.bloomfold.Filter;
import io.bloomfold.internal.FilterBytes;
import io.bloomfold.internal.Health;
import io.bloomfold.spark.internal.shim.Seqs;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An aggregate of one input whose result is a stored filter, with what a Scala case class would get
 * for free. A subclass needs a public constructor that matches {@link #arguments()}.
 */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one withNewChildrenInternal.
abstract class FilterAggregate<B> extends TypedImperativeAggregate<B> implements Serializable {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger("io.bloomfold.spark.SparkFilters");

  final Expression input;
  final int mutableOffset;
  final int inputOffset;

  FilterAggregate(Expression input, int mutableOffset, int inputOffset) {
    this.input = input;
    this.mutableOffset = mutableOffset;
    this.inputOffset = inputOffset;
  }

  abstract List<Object> arguments();

  abstract FilterAggregate<B> with(Expression input, int mutableOffset, int inputOffset);

  static byte[] result(Filter filter) {
    Health.warnings(filter).forEach(LOG::warn);
    return FilterBytes.of(filter);
  }

  @Override
  public DataType dataType() {
    return DataTypes.BinaryType;
  }

  @Override
  public scala.collection.immutable.List<Expression> children() {
    return Seqs.of(List.of(input));
  }

  public Expression withNewChildrenInternal(scala.collection.IndexedSeq<Expression> children) {
    return with(children.head(), mutableOffset, inputOffset);
  }

  public Expression withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> children) {
    return with(children.head(), mutableOffset, inputOffset);
  }

  @Override
  public int mutableAggBufferOffset() {
    return mutableOffset;
  }

  @Override
  public int inputAggBufferOffset() {
    return inputOffset;
  }

  @Override
  public ImperativeAggregate withNewMutableAggBufferOffset(int offset) {
    return with(input, offset, inputOffset);
  }

  @Override
  public ImperativeAggregate withNewInputAggBufferOffset(int offset) {
    return with(input, mutableOffset, offset);
  }

  @Override
  public int productArity() {
    return arguments().size();
  }

  @Override
  public Object productElement(int index) {
    return arguments().get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof FilterAggregate<?> other
        && canEqual(other)
        && arguments().equals(other.arguments());
  }

  @Override
  public int hashCode() {
    return arguments().hashCode();
  }
}
