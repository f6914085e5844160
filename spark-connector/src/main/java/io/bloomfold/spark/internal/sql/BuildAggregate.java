package io.bloomfold.spark.internal.sql;

import io.bloomfold.spark.internal.probe.KeyForm;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/** Builds a plain filter of a group's keys. A group without keys gives an empty filter. */
public final class BuildAggregate extends FilterAggregate<KeyBuffer> {
  private static final long serialVersionUID = 1;

  private final KeyBuffer.Size size;

  /** Found on first use, since Spark also copies this node around keys that it has not resolved. */
  private transient @Nullable KeyForm form;

  public BuildAggregate(Expression key, KeyBuffer.Size size, int mutableOffset, int inputOffset) {
    super(key, mutableOffset, inputOffset);
    this.size = size;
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
    Long value = form().value(input.eval(row));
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
  public Object eval(KeyBuffer buffer) {
    return result(buffer.toFilter());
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
    return false;
  }

  @Override
  public String prettyName() {
    return "bloomfold_build";
  }

  @Override
  List<Object> arguments() {
    return List.of(input, size, mutableOffset, inputOffset);
  }

  @Override
  BuildAggregate with(Expression key, int mutableOffset, int inputOffset) {
    return new BuildAggregate(key, size, mutableOffset, inputOffset);
  }
}
