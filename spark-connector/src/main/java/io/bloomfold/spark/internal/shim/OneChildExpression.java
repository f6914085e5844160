package io.bloomfold.spark.internal.shim;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.Block;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * What a Scala case class that extends {@code UnaryExpression} gets for free; Java cannot extend
 * that class. Spark copies a node by reflection, so a subclass needs a public constructor whose
 * parameters match {@link #arguments()}.
 */
public abstract class OneChildExpression extends Expression implements Serializable {
  private static final long serialVersionUID = 1;

  protected final Expression child;

  protected OneChildExpression(Expression child) {
    this.child = child;
  }

  protected abstract List<Object> arguments();

  protected abstract Expression withChild(Expression child);

  protected static Block code(String java) {
    return new CodeBlock(Shim.seq(List.of(java)), Shim.seq(List.of()));
  }

  @Override
  public Seq<Expression> children() {
    return Shim.seq(List.of(child));
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return withChild(children.head());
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
    return object instanceof OneChildExpression other
        && canEqual(other)
        && arguments().equals(other.arguments());
  }

  @Override
  public int hashCode() {
    return arguments().hashCode();
  }
}
