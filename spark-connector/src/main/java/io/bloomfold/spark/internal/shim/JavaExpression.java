package io.bloomfold.spark.internal.shim;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.Block;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * An expression that is written in Java, which cannot extend {@code UnaryExpression}. The arguments
 * that are expressions are the children.
 */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one withNewChildrenInternal.
public abstract class JavaExpression extends Expression implements CaseClass, Serializable {
  private static final long serialVersionUID = 1;

  private Expression withChildren(List<Expression> children) {
    Iterator<Expression> next = children.iterator();
    return makeCopy(
        arguments().stream().map(old -> old instanceof Expression ? next.next() : old).toArray());
  }

  protected static Block code(String java) {
    return new CodeBlock(Seqs.of(List.of(java)), Seqs.of(List.of()));
  }

  /** Returns the code of a test that is never null. */
  protected static ExprCode test(Block before, ExprCode result, String condition) {
    return new ExprCode(
        before.$plus(code("boolean %s = %s;".formatted(result.value(), condition))),
        JavaCode.literal("false", DataTypes.BooleanType),
        result.value());
  }

  @Override
  public scala.collection.immutable.List<Expression> children() {
    return Seqs.of(
        arguments().stream()
            .filter(Expression.class::isInstance)
            .map(Expression.class::cast)
            .toList());
  }

  public Expression withNewChildrenInternal(scala.collection.IndexedSeq<Expression> children) {
    return withChildren(Seqs.list(children));
  }

  public Expression withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> children) {
    return withChildren(Seqs.list(children));
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof JavaExpression other
        && canEqual(other)
        && arguments().equals(other.arguments());
  }

  @Override
  public int hashCode() {
    return arguments().hashCode();
  }
}
