package io.bloomfold.spark.internal.sql;

import io.bloomfold.Filter;
import io.bloomfold.internal.FilterBytes;
import io.bloomfold.internal.Health;
import io.bloomfold.spark.internal.probe.KeyForm;
import io.bloomfold.spark.internal.shim.CaseClass;
import io.bloomfold.spark.internal.shim.Seqs;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Builds a plain filter of a group's keys, or merges a group's filters. Nulls are skipped. A group
 * without keys gives an empty filter, and one without filters gives null.
 */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one withNewChildrenInternal.
public final class FilterAggregate extends TypedImperativeAggregate<KeyBuffer>
    implements CaseClass, Serializable {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger("io.bloomfold.spark.SparkFilters");

  private final Expression input;
  private final KeyBuffer.Size size;
  private final int mutableOffset;
  private final int inputOffset;

  /** Found on first use, since Spark also copies this node around keys that it has not resolved. */
  private transient @Nullable KeyForm form;

  /** Spark copies a node by this constructor, whose parameters match {@link #arguments()}. */
  public FilterAggregate(
      Expression input, KeyBuffer.Size size, int mutableOffset, int inputOffset) {
    this.input = input;
    this.size = size;
    this.mutableOffset = mutableOffset;
    this.inputOffset = inputOffset;
  }

  @Override
  public List<Object> arguments() {
    return List.of(input, size, mutableOffset, inputOffset);
  }

  private boolean merges() {
    return size instanceof KeyBuffer.Merged;
  }

  private KeyForm form() {
    if (form == null) {
      form = KeyForm.of(input.dataType());
    }
    return form;
  }

  @Override
  public KeyBuffer createAggregationBuffer() {
    return new KeyBuffer(size, form().keyType());
  }

  @Override
  public KeyBuffer update(KeyBuffer buffer, InternalRow row) {
    Object given = input.eval(row);
    if (merges() && given != null) {
      buffer.merge(FilterBytes.read((byte[]) given));
      return buffer;
    }
    Long value = form().value(given);
    if (value != null) {
      buffer.add(value);
    }
    return buffer;
  }

  @Override
  public KeyBuffer merge(KeyBuffer buffer, KeyBuffer other) {
    return buffer.merge(other);
  }

  @Override
  public @Nullable Object eval(KeyBuffer buffer) {
    Filter filter = buffer.toFilter();
    if (filter == null) {
      return null;
    }
    Health.warnings(filter).forEach(LOG::warn);
    return FilterBytes.of(filter);
  }

  @Override
  public byte[] serialize(KeyBuffer buffer) {
    return buffer.toBytes();
  }

  @Override
  public KeyBuffer deserialize(byte[] bytes) {
    return createAggregationBuffer().read(bytes);
  }

  @Override
  public boolean nullable() {
    return merges();
  }

  @Override
  public String prettyName() {
    return merges() ? "bloomfold_merge" : "bloomfold_build";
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
    return new FilterAggregate(children.head(), size, mutableOffset, inputOffset);
  }

  public Expression withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> children) {
    return new FilterAggregate(children.head(), size, mutableOffset, inputOffset);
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
    return new FilterAggregate(input, size, offset, inputOffset);
  }

  @Override
  public ImperativeAggregate withNewInputAggBufferOffset(int offset) {
    return new FilterAggregate(input, size, mutableOffset, offset);
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof FilterAggregate other && arguments().equals(other.arguments());
  }

  @Override
  public int hashCode() {
    return arguments().hashCode();
  }
}
