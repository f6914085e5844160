package io.bloomfold.spark.internal.probe;

import io.bloomfold.KeyType;
import io.bloomfold.spark.internal.shim.JavaExpression;
import org.apache.spark.sql.catalyst.analysis.TypeCheckResult;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** An expression of a key that has a {@link KeyForm}. */
public abstract class KeyExpression extends JavaExpression {
  private static final long serialVersionUID = 1;

  protected final Expression key;
  private final String name;
  private final DataType resultType;

  /** Found on first use, since the key may not be resolved before. */
  private transient @Nullable KeyForm form;

  protected KeyExpression(Expression key, String name, DataType resultType) {
    this.key = key;
    this.name = name;
    this.resultType = resultType;
  }

  protected final KeyForm form() {
    KeyForm found = form;
    if (found == null) {
      found = KeyForm.of(typeOfKey());
      form = found;
    }
    return found;
  }

  protected DataType typeOfKey() {
    return key.dataType();
  }

  /** Returns the type of the keys that this expression can take. */
  protected KeyType accepted() {
    return KeyType.MIXED;
  }

  @Override
  public DataType dataType() {
    return resultType;
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public String prettyName() {
    return name;
  }

  @Override
  public TypeCheckResult checkInputDataTypes() {
    try {
      accepted().requireCompatible(form().keyType());
      return super.checkInputDataTypes();
    } catch (IllegalArgumentException e) {
      return new TypeCheckResult.TypeCheckFailure(e.getMessage());
    }
  }
}
