package io.bloomfold.spark.internal.input;

import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;

/** Decides whether an expression gives the same value each time that it is computed. */
public final class StableExpressions {
  private StableExpressions() {}

  /** Returns whether an expression gives one value for a row, in any query. */
  public static boolean isStable(Expression expression) {
    return !expression.containsPattern(TreePattern.CURRENT_LIKE())
        && !expression.exists(node -> varies(node) || readsTheClock(node));
  }

  /** A subquery's result is fixed once its plan has run. */
  static boolean variesInOnePlan(Expression node) {
    return !(node instanceof PlanExpression) && varies(node);
  }

  static boolean varies(Expression node) {
    // Spark takes a user's function to be deterministic unless told otherwise, and many are not.
    return !node.deterministic()
        || node instanceof UserDefinedExpression
        || node instanceof PlanExpression
        || (node instanceof AggregateFunction && !ignoresOrder(node));
  }

  /** The optimizer turns a literal such as 'now' or 'today' into the time of each query. */
  static boolean readsTheClock(Expression node) {
    return node instanceof Cast cast
        && cast.dataType() instanceof DatetimeType
        && cast.child().foldable()
        && !Seqs.list(cast.child().collectLeaves()).stream()
            .allMatch(leaf -> leaf.toString().matches("\\d.*"));
  }

  /** Returns false where equal values can differ, as 0.0 and -0.0 or collated strings do. */
  public static boolean hasOneSpelling(DataType type) {
    return !type.existsRecursively(
        inner ->
            inner instanceof FloatType
                || inner instanceof DoubleType
                || (inner instanceof StringType text && !Shim.comparesBytes(text)));
  }

  private static boolean ignoresOrder(Expression aggregate) {
    return aggregate instanceof Count
        || ((aggregate instanceof Min || aggregate instanceof Max || aggregate instanceof Sum)
            && hasOneSpelling(aggregate.dataType()));
  }
}
