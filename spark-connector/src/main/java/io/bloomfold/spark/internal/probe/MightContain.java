package io.bloomfold.spark.internal.probe;

import io.bloomfold.KeyType;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataTypes;

/**
 * Tests a key against a broadcast filter. A null key gives false and not null, so that the test and
 * its negation between them keep every row.
 */
public final class MightContain extends KeyExpression {
  private static final long serialVersionUID = 1;

  private final KeyLookup probe;

  public MightContain(Expression key, KeyLookup probe) {
    super(key, "bloomfold_might_contain", DataTypes.BooleanType);
    this.probe = probe;
  }

  public static Column of(Column key, KeyLookup probe) {
    return Shim.column(new MightContain(Shim.expression(key), probe));
  }

  public KeyLookup lookup() {
    return probe;
  }

  @Override
  protected KeyType accepted() {
    return probe.keyType();
  }

  @Override
  public Object eval(InternalRow row) {
    Long value = form().value(key.eval(row));
    return value != null && probe.test(value);
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode input = key.genCode(context);
    String handle = context.addReferenceObj("probe", probe, probe.getClass().getName());
    return test(
        input.code(),
        result,
        "!%s && %s.test(%s)"
            .formatted(form().isNullCode(input), handle, form().valueCode(input.value().code())));
  }

  @Override
  public List<Object> arguments() {
    return List.of(key, probe);
  }
}
