package io.bloomfold.spark.internal.probe;

import io.bloomfold.KeyType;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** What {@link MightContain} asks about a key's value. Each task has its own copy. */
public interface Lookup extends Serializable {
  /** Returns false if the key is certainly absent. Generated code calls this. */
  boolean test(long value);

  KeyType keyType();

  /** Returns the look-up for a test whose key the optimizer has rewritten. */
  default Lookup movedTo(Expression key) {
    return this;
  }
}
