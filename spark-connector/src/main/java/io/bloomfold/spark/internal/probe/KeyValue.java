package io.bloomfold.spark.internal.probe;

import io.bloomfold.spark.internal.shim.Shim;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A key's 64-bit value, or null for a null key. */
public final class KeyValue extends KeyExpression {
  private static final long serialVersionUID = 1;

  public KeyValue(Expression key) {
    super(key, "bloomfold_key", DataTypes.LongType);
  }

  public static Column of(Column key) {
    return Shim.column(new KeyValue(Shim.expression(key)));
  }

  @Override
  public @Nullable Object eval(InternalRow row) {
    return form().value(key.eval(row));
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode input = key.genCode(context);
    String java =
        "boolean %1$s = %2$s; long %3$s = %1$s ? 0L : %4$s;"
            .formatted(
                result.isNull(),
                form().isNullCode(input),
                result.value(),
                form().valueCode(input.value().code()));
    return new ExprCode(input.code().$plus(code(java)), result.isNull(), result.value());
  }

  @Override
  public boolean nullable() {
    return key.nullable() || key.dataType() instanceof StructType;
  }

  @Override
  public List<Object> arguments() {
    return List.of(key);
  }
}
