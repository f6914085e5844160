package io.bloomfold.spark.internal.sql;

import io.bloomfold.spark.internal.probe.KeyExpression;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataTypes;

/**
 * Tests a key against a filter that is a binary value: a subquery's result, or a column. A null key
 * gives false, as it does with a broadcast filter.
 */
public final class ValueContains extends KeyExpression {
  private static final long serialVersionUID = 1;

  private final Expression filter;
  private final FilterArgument reader = new FilterArgument(null);

  public ValueContains(Expression filter, Expression key) {
    super(key, "bloomfold_might_contain", DataTypes.BooleanType);
    this.filter = filter;
  }

  @Override
  public Object eval(InternalRow row) {
    Long value = form().value(key.eval(row));
    return value != null
        && filter.eval(row) instanceof byte[] bytes
        && reader.of(bytes, form().keyType()).mightContain(value);
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode bytes = filter.genCode(context);
    ExprCode input = key.genCode(context);
    return test(
        bytes.code().$plus(input.code()),
        result,
        "!%s && !%s && %s.mightContain(%s)"
            .formatted(
                bytes.isNull(),
                form().isNullCode(input),
                reader.code(context, bytes, form().keyType()),
                form().valueCode(input.value().code())));
  }

  @Override
  public List<Object> arguments() {
    return List.of(filter, key);
  }
}
