package io.bloomfold.spark.internal.probe;

import io.bloomfold.spark.internal.shim.OneChildExpression;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** A key's 64-bit value, or null for a null key. The key's type must have a {@link KeyForm}. */
public final class KeyValue extends OneChildExpression {
  private static final long serialVersionUID = 1;

  public KeyValue(Expression key) {
    super(key);
  }

  public static Column of(Column key) {
    return Shim.column(new KeyValue(Shim.expression(key)));
  }

  @Override
  public @Nullable Object eval(InternalRow row) {
    Object key = child.eval(row);
    return key == null ? null : KeyForm.of(child.dataType()).value(key);
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode key = child.genCode(context);
    String value = KeyForm.of(child.dataType()).code(key.value().code());
    String java = "long %s = %s ? 0L : %s;".formatted(result.value(), key.isNull(), value);
    return new ExprCode(key.code().$plus(code(java)), key.isNull(), result.value());
  }

  @Override
  public DataType dataType() {
    return DataTypes.LongType;
  }

  @Override
  public boolean nullable() {
    return child.nullable();
  }

  @Override
  public String prettyName() {
    return "bloomfold_key";
  }

  @Override
  protected List<Object> arguments() {
    return List.of(child);
  }

  @Override
  protected Expression withChild(Expression key) {
    return new KeyValue(key);
  }
}
