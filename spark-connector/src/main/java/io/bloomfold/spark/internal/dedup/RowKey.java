package io.bloomfold.spark.internal.dedup;

import static org.apache.spark.sql.functions.lit;

import io.bloomfold.spark.internal.probe.EqualityHash;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StructType;

/**
 * Hashes rows so that those which {@code dropDuplicates} calls equal hash alike. A column whose
 * equal values could hash apart, such as a collated string, is left out: that only makes more rows
 * look repeated. These hashes are never stored.
 */
final class RowKey {
  private static final Literal NULL_MARK = new Literal(Long.MIN_VALUE, DataTypes.LongType);

  private final List<Attribute> named;
  private final List<Attribute> columns;

  /** Finds the columns as {@code dropDuplicates} does: by whole names, with dots and all. */
  RowKey(Dataset<?> dataset, List<String> names) {
    named = Plans.columnsNamed(dataset, names);
    columns = named.stream().filter(column -> EqualityHash.accepts(column.dataType())).toList();
  }

  List<Attribute> columns() {
    return columns;
  }

  /** Returns whether all of the key is hashed, and is flat values that each have one spelling. */
  boolean comparesBytes() {
    return columns.equals(named)
        && named.stream()
            .map(Attribute::dataType)
            .noneMatch(
                type ->
                    type instanceof FloatType
                        || type instanceof DoubleType
                        || type instanceof ArrayType
                        || type instanceof StructType);
  }

  boolean isEmpty() {
    return columns.isEmpty();
  }

  /** Returns a row's hash, which is never null. */
  Column hash() {
    if (columns.isEmpty()) {
      return lit(0L);
    }
    // Fingerprints are the top bits of a hash, which small integers do not have.
    Expression hash =
        columns.size() > 1 || EqualityHash.isIdentity(columns)
            ? new XxHash64(Seqs.of(withNullsMarked()))
            : EqualityHash.of(columns);
    return org.apache.spark.sql.functions.coalesce(Shim.column(hash), lit(0L));
  }

  /**
   * Spark's hash skips a null, so in a sparse table countless keys would share one hash, and one
   * task.
   */
  private List<Expression> withNullsMarked() {
    List<Expression> hashed = new ArrayList<>();
    for (Attribute column : columns) {
      hashed.add(column);
      if (column.nullable()) {
        hashed.add(new If(new IsNull(column), NULL_MARK, new Literal(null, DataTypes.LongType)));
      }
    }
    return hashed;
  }
}
