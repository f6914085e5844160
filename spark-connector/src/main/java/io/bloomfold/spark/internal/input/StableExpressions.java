package io.bloomfold.spark.internal.input;

import io.bloomfold.spark.internal.shim.Shim;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.Nondeterministic;
import org.apache.spark.sql.catalyst.expressions.OffsetWindowFunction;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.RankLike;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.CentralMomentAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.types.StringType;

/** Decides whether an expression gives the same value each time that it is computed. */
public final class StableExpressions {
  private static final List<Class<?>> ORDERLESS =
      List.of(Average.class, CentralMomentAgg.class, Count.class, Max.class, Min.class, Sum.class);

  /** Gives its argument, and counts the row. So it is no part of a plan that is read twice. */
  private static final String DELTA_COUNTER = "org.apache.spark.sql.delta.metric.IncrementMetric";

  private StableExpressions() {}

  /** Returns whether an optimized expression gives one value for a row, wherever in its query. */
  public static boolean isStable(Expression expression) {
    return !expression.exists(part -> part instanceof PlanExpression || rerun(part) != Rerun.SAME);
  }

  /** Returns false where equal values can differ, as 0.0 and -0.0 or collated strings do. */
  public static boolean hasBinaryEquality(DataType type) {
    return !type.existsRecursively(
        inner ->
            inner instanceof FloatType
                || inner instanceof DoubleType
                || (inner instanceof StringType text && !Shim.comparesBytes(text)));
  }

  /** Returns whether a call is not deterministic by itself, and not just through its arguments. */
  public static boolean isNondeterministic(Expression call) {
    return !call.deterministic()
        && (call instanceof Nondeterministic
            || call instanceof UserDefinedExpression
            || call.children().forall(Expression::deterministic));
  }

  /**
   * Returns whether a step asks for the file that its task is reading. There is none after a
   * shuffle, so below such a step no shuffle may be saved or added.
   */
  public static boolean asksForFile(QueryPlan<?> step) {
    return step.expressions()
        .exists(
            whole ->
                whole.exists(
                    call ->
                        call instanceof InputFileName
                            || call instanceof InputFileBlockStart
                            || call instanceof InputFileBlockLength));
  }

  /** Judges one call, without its arguments. A subquery's result is fixed once it has run. */
  static Rerun rerun(Expression call) {
    if (call instanceof PlanExpression || call instanceof RankLike) {
      return Rerun.SAME;
    } else if (call.getClass().getName().equals(DELTA_COUNTER)) {
      return Rerun.UNPROVED;
    } else if (isNondeterministic(call) || dependsOnOrder(call)) {
      return Rerun.OTHER;
    }
    // A sum of doubles is rounded in the order of its rows.
    boolean rounds = call instanceof AggregateFunction && !hasBinaryEquality(call.dataType());
    return rounds || isUserCode(call) ? Rerun.UNPROVED : Rerun.SAME;
  }

  /** Spark takes a user's function to be deterministic unless told otherwise, and many are not. */
  private static boolean isUserCode(Expression call) {
    if (call instanceof Invoke method
        && method.targetObject().dataType() instanceof ObjectType of) {
      return !of.cls().getName().startsWith("org.apache.spark.");
    }
    return call instanceof UserDefinedExpression || call instanceof ApplyFunctionExpression;
  }

  /** Rows that tie have the same rank, but come in any order in a frame of rows. */
  private static boolean dependsOnOrder(Expression call) {
    if (call instanceof WindowExpression over
        && over.windowSpec().frameSpecification() instanceof SpecifiedWindowFrame frame) {
      return !(over.windowFunction() instanceof RankLike)
          && frame.frameType() instanceof RowFrame$
          && !frame.isUnbounded();
    }
    return call instanceof OffsetWindowFunction
        || (call instanceof AggregateFunction
            && ORDERLESS.stream().noneMatch(type -> type.isInstance(call)));
  }
}
