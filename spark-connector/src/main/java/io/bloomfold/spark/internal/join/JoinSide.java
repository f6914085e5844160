package io.bloomfold.spark.internal.join;

import static org.apache.spark.sql.functions.lit;

import io.bloomfold.spark.internal.guard.Repeatable;
import io.bloomfold.spark.internal.probe.EqualityHash;
import io.bloomfold.spark.internal.probe.MightContain;
import io.bloomfold.spark.internal.probe.Probe;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;

/**
 * One input of an analyzed join.
 *
 * @param keys its half of each equality that can be hashed, as Spark's analyzer coerced it
 * @param preserved whether the join keeps this side's rows that have no match
 */
record JoinSide(boolean isLeft, Dataset<Row> rows, List<Expression> keys, boolean preserved) {
  /**
   * The value of a key that is null or fails. It is in every filter, so the join itself decides.
   */
  static final long UNKNOWN = Long.MIN_VALUE;

  /** Returns the left and the right side. */
  static List<JoinSide> of(SparkSession spark, Join join) throws StepAside {
    JoinType type = join.joinType();
    boolean keepsLeft = type instanceof LeftOuter$ || type instanceof LeftAnti$;
    boolean keepsRight = type instanceof RightOuter$;
    if (!(keepsLeft || keepsRight || type instanceof InnerLike || type instanceof LeftSemi$)) {
      throw new StepAside("a " + type.sql().toLowerCase(Locale.ROOT) + " join keeps every row");
    }
    JoinSide left =
        new JoinSide(true, Shim.dataFrame(spark, join.left()), new ArrayList<>(), keepsLeft);
    JoinSide right =
        new JoinSide(false, Shim.dataFrame(spark, join.right()), new ArrayList<>(), keepsRight);
    if (join.condition().isDefined()) {
      findKeys(join.condition().get(), left, right);
    }
    if (left.keys.isEmpty()) {
      throw new StepAside("the condition has no equality whose keys can be hashed safely");
    }
    return List.of(left, right);
  }

  String name() {
    return isLeft ? "the left side" : "the right side";
  }

  JoinSide withRows(Dataset<Row> same) {
    return new JoinSide(isLeft, same, keys, preserved);
  }

  BigInteger estimatedBytes() {
    return rows.queryExecution().optimizedPlan().stats().sizeInBytes().bigInteger();
  }

  /**
   * Returns the keys' hash, or null where it fails: here a key meets rows that a filter or another
   * join would have kept away from, say, an ANSI cast.
   */
  Column hash() {
    return Shim.column(new TryEval(EqualityHash.of(keys)));
  }

  /** Returns what a row's look-up asks for. */
  Column probeValue() {
    return functions.coalesce(hash(), lit(UNKNOWN));
  }

  Dataset<Row> passing(Probe filter) {
    return rows.where(MightContain.of(probeValue(), filter));
  }

  private static void findKeys(Expression condition, JoinSide left, JoinSide right) {
    if (condition instanceof And both) {
      findKeys(both.left(), left, right);
      findKeys(both.right(), left, right);
    } else if (condition instanceof EqualTo || condition instanceof EqualNullSafe) {
      List<Expression> pair = Seqs.list(condition.children());
      if (!left.owns(pair.get(0))) {
        Collections.reverse(pair);
      }
      if (left.owns(pair.get(0))
          && right.owns(pair.get(1))
          && DataType.equalsStructurally(pair.get(0).dataType(), pair.get(1).dataType(), true)
          && pair.stream().allMatch(key -> EqualityHash.accepts(key.dataType()))
          && Repeatable.isStable(condition)) {
        left.keys.add(pair.get(0));
        right.keys.add(pair.get(1));
      }
    }
  }

  private boolean owns(Expression key) {
    return key.references().nonEmpty() && key.references().subsetOf(Plans.of(rows).outputSet());
  }
}
