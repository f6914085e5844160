package io.bloomfold.spark.internal.plan;

import io.bloomfold.spark.internal.shim.JavaExpression;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** True, with a text for {@code EXPLAIN}. The optimizer does not know that it is a constant. */
public final class Label extends JavaExpression {
  private static final long serialVersionUID = 1;

  private final String text;

  public Label(String text) {
    this.text = text;
  }

  @Override
  public Object eval(InternalRow row) {
    return true;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return test(code(""), result, "true");
  }

  @Override
  public DataType dataType() {
    return DataTypes.BooleanType;
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public List<Object> arguments() {
    return List.of(text);
  }
}
