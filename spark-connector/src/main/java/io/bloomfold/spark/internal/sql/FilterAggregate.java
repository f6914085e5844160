package io.bloomfold.spark.internal.sql;

import io.bloomfold.Filter;
import io.bloomfold.internal.FilterBytes;
import io.bloomfold.internal.Health;
import io.bloomfold.internal.build.FilterSpec;
import io.bloomfold.internal.build.Recipe;
import io.bloomfold.spark.internal.probe.KeyForm;
import io.bloomfold.spark.internal.shim.CaseClass;
import io.bloomfold.spark.internal.shim.Seqs;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/**
 * Builds a filter of a group's keys, collects them to change a filter, or merges a group's filters.
 * Nulls are skipped. A group without keys gives an empty filter, and one without filters gives
 * null.
 */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one withNewChildrenInternal.
public final class FilterAggregate extends TypedImperativeAggregate<KeyBuffer>
    implements CaseClass, Serializable {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger("io.bloomfold.spark.SparkFilters");

  private final Expression input;
  private final Expression target;
  private final Goal goal;
  private final int mutableOffset;
  private final int inputOffset;

  /** Found on first use, since Spark also copies this node around keys that it has not resolved. */
  private transient @Nullable KeyForm form;

  /** What a group becomes. */
  public sealed interface Goal extends Serializable {}

  /** A new filter. */
  record Build(FilterSpec spec, @Nullable Recipe recipe) implements Goal {}

  /** The bytes of a {@link KeyBuffer} that suits the target filter. */
  record Change(FilterArgument reader) implements Goal {}

  /** The merge of the filters that the rows hold. */
  record Merge() implements Goal {}

  /** Spark copies a node by this constructor, whose parameters match {@link #arguments()}. */
  public FilterAggregate(
      Expression input, Expression target, Goal goal, int mutableOffset, int inputOffset) {
    this.input = input;
    this.target = target;
    this.goal = goal;
    this.mutableOffset = mutableOffset;
    this.inputOffset = inputOffset;
  }

  @Override
  public List<Object> arguments() {
    return List.of(input, target, goal, mutableOffset, inputOffset);
  }

  private KeyForm form() {
    if (form == null) {
      form = KeyForm.ofElements(input.dataType());
    }
    return form;
  }

  @Override
  public KeyBuffer createAggregationBuffer() {
    return goal instanceof Build build
        ? new KeyBuffer(build.spec, form().keyType()).like(build.recipe)
        : new KeyBuffer(null, form().keyType());
  }

  @Override
  public KeyBuffer update(KeyBuffer buffer, InternalRow row) {
    Object given = input.eval(row);
    if (goal instanceof Change change
        && buffer.isEmpty()
        && target.eval(row) instanceof byte[] bytes) {
      buffer.like(Recipe.of(change.reader.of(bytes, form().keyType())).orElse(null));
    }
    if (goal instanceof Merge && given != null) {
      buffer.merge(FilterBytes.read((byte[]) given));
    } else if (given instanceof ArrayData) {
      form().values(given).forEach(buffer::add);
    } else {
      Optional.ofNullable(form().value(given)).ifPresent(buffer::add);
    }
    return buffer;
  }

  @Override
  public KeyBuffer merge(KeyBuffer buffer, KeyBuffer other) {
    return buffer.merge(other);
  }

  @Override
  public @Nullable Object eval(KeyBuffer buffer) {
    if (goal instanceof Change) {
      return buffer.toBytes();
    }
    Filter filter = buffer.toFilter();
    return filter == null ? null : checkedBytes(filter);
  }

  /** Spark asks for this where it has rewritten a query so that an empty group gives no row. */
  @Override
  public Option<Literal> defaultResult() {
    return Option.apply(eval(createAggregationBuffer()))
        .map(bytes -> new Literal(bytes, dataType()));
  }

  static byte[] checkedBytes(Filter filter) {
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
    return goal instanceof Merge;
  }

  @Override
  public String prettyName() {
    return "bloomfold_" + goal.getClass().getSimpleName().toLowerCase(Locale.ROOT);
  }

  @Override
  public DataType dataType() {
    return DataTypes.BinaryType;
  }

  @Override
  public scala.collection.immutable.List<Expression> children() {
    return Seqs.of(goal instanceof Change ? List.of(input, target) : List.of(input));
  }

  public Expression withNewChildrenInternal(scala.collection.IndexedSeq<Expression> children) {
    return new FilterAggregate(children.head(), children.last(), goal, mutableOffset, inputOffset);
  }

  public Expression withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> children) {
    return new FilterAggregate(children.head(), children.last(), goal, mutableOffset, inputOffset);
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
    return new FilterAggregate(input, target, goal, offset, inputOffset);
  }

  @Override
  public ImperativeAggregate withNewInputAggBufferOffset(int offset) {
    return new FilterAggregate(input, target, goal, mutableOffset, offset);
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
