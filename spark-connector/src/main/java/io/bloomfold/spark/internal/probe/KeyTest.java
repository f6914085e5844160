package io.bloomfold.spark.internal.probe;

import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Tests a key against a filter. A null key gives false and not null, so that the test and its
 * negation between them keep every row.
 */
public abstract class KeyTest extends KeyExpression {
  private static final long serialVersionUID = 1;

  protected KeyTest(Expression key) {
    super(key);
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
}
