package io.bloomfold.spark.internal.probe;

import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/**
 * Hashes keys of nearly any type so that those which SQL calls equal hash alike. These hashes serve
 * one job, and are never stored.
 */
public final class EqualityHash {
  /** The value of a join key that is null or fails. Every filter has it, so the join decides. */
  public static final long UNKNOWN = Long.MIN_VALUE;

  private EqualityHash() {}

  /** Returns false where equal values could hash apart, as collated strings do. */
  public static boolean accepts(DataType type) {
    if (type instanceof StringType text) {
      return Shim.comparesBytes(text);
    } else if (type instanceof ArrayType array) {
      return accepts(array.elementType());
    } else if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields()).allMatch(field -> accepts(field.dataType()));
    }
    return type instanceof NumericType
        || type instanceof BinaryType
        || type instanceof BooleanType
        || type instanceof DateType
        || type instanceof AnsiIntervalType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType;
  }

  /** Returns whether the hash of these keys is the one integer itself. */
  public static boolean isIdentity(List<? extends Expression> keys) {
    return keys.size() == 1 && keys.get(0).dataType() instanceof IntegralType;
  }

  /**
   * Returns null where a value fails. Spark computes the repeated parts of an expression ahead,
   * outside its try, unless they are in a branch.
   */
  public static Expression orNull(Expression value) {
    return new If(Literal.TrueLiteral(), new TryEval(value), new Literal(null, value.dataType()));
  }

  /** Returns the keys' hash, as a long. It may be null where every key is. */
  public static Expression of(List<? extends Expression> keys) {
    DataType first = keys.get(0).dataType();
    if (isIdentity(keys)
        || (keys.size() == 1 && (first instanceof StringType || first instanceof BinaryType))) {
      return new KeyValue(keys.get(0));
    }
    // Spark's hash gives 0.0 and -0.0 one value, and every NaN another, as its joins do.
    return new XxHash64(Seqs.of(keys));
  }
}
