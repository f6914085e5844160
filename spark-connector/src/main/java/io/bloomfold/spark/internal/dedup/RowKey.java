package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.probe.EqualityHash;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.types.DataTypes;

/** Hashes a dedup's keys, so that equal ones hash alike. These hashes are never stored. */
public final class RowKey {
  private static final Literal NO_HASH = new Literal(null, DataTypes.LongType);
  private static final Literal NULL_MARK = new Literal(Long.MIN_VALUE, DataTypes.LongType);

  private RowKey() {}

  /** Returns the hash of a key in which null is a value like any other. It is never null. */
  public static Expression hash(List<? extends Expression> key) {
    // Fingerprints are the top bits of a hash, which small integers do not have.
    Expression hash =
        key.size() > 1 || EqualityHash.isIdentity(key)
            ? new XxHash64(Seqs.of(withNullsMarked(key)))
            : EqualityHash.of(key);
    return new Coalesce(Seqs.of(List.of(hash, NULL_MARK)));
  }

  /** Returns the same hash, or null if a part of the key is null and so matches nothing. */
  public static Expression joinHash(List<? extends Expression> key) {
    return key.stream()
        .filter(Expression::nullable)
        .<Expression>map(IsNull::new)
        .reduce(Or::new)
        .<Expression>map(anyNull -> new If(anyNull, NO_HASH, hash(key)))
        .orElseGet(() -> hash(key));
  }

  /**
   * Spark's hash skips a null, so in a sparse table countless keys would share one hash, and one
   * task.
   */
  private static List<Expression> withNullsMarked(List<? extends Expression> key) {
    List<Expression> hashed = new ArrayList<>();
    for (Expression part : key) {
      hashed.add(part);
      if (part.nullable()) {
        hashed.add(new If(new IsNull(part), NULL_MARK, NO_HASH));
      }
    }
    return hashed;
  }
}
