package io.bloomfold.spark.internal.probe;

import io.bloomfold.spark.internal.shim.OneChildExpression;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.TypeCheckResult;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Tests a key against a broadcast filter. A null key gives false and not null, so that the test and
 * its negation between them keep every row.
 */
public final class MightContain extends OneChildExpression {
  private static final long serialVersionUID = 1;

  private final Probe probe;

  public MightContain(Expression key, Probe probe) {
    super(key);
    this.probe = probe;
  }

  public static Column of(Column key, Probe probe) {
    return Shim.column(new MightContain(Shim.expression(key), probe));
  }

  @Override
  public TypeCheckResult checkInputDataTypes() {
    try {
      probe.keyType().requireCompatible(KeyForm.of(child.dataType()).keyType());
      return super.checkInputDataTypes();
    } catch (IllegalArgumentException e) {
      return new TypeCheckResult.TypeCheckFailure(e.getMessage());
    }
  }

  @Override
  public Object eval(InternalRow row) {
    Object key = child.eval(row);
    return key != null && probe.test(KeyForm.of(child.dataType()).value(key));
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode key = child.genCode(context);
    String handle = context.addReferenceObj("probe", probe, Probe.class.getName());
    String value = KeyForm.of(child.dataType()).code(key.value().code());
    String java =
        "boolean %s = !%s && %s.test(%s);".formatted(result.value(), key.isNull(), handle, value);
    return new ExprCode(
        key.code().$plus(code(java)), JavaCode.literal("false", dataType()), result.value());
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
  public String prettyName() {
    return "bloomfold_might_contain";
  }

  @Override
  protected List<Object> arguments() {
    return List.of(child, probe);
  }

  @Override
  protected Expression withChild(Expression key) {
    return new MightContain(key, probe);
  }
}
