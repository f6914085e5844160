package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.input.Repeatability;
import io.bloomfold.spark.internal.input.Rerun;
import io.bloomfold.spark.internal.input.SecondRead;
import io.bloomfold.spark.internal.plan.Hint;
import io.bloomfold.spark.internal.probe.EqualityHash;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.ResolvedHint;
import scala.Option;

/** Puts a {@link JoinRequest} on a join that Spark has analyzed, so the schema is Spark's own. */
public record JoinMarker(JoinRequest request) {
  /** Returns a plain join with the request on it. */
  public Dataset<Row> mark(Dataset<Row> plain) {
    SparkSession spark = plain.sparkSession();
    if (plain.isStreaming()) {
      request.decidePlain("an input is a stream");
      return plain;
    }
    JoinRules.addTo(spark);
    return Shim.dataFrame(spark, mark(spark, Plans.of(plain)));
  }

  /** A join by column names is a projection of a join by condition. */
  private LogicalPlan mark(SparkSession spark, LogicalPlan plan) {
    if (plan instanceof Project) {
      return plan.mapChildren(child -> mark(spark, child));
    }
    if (!(plan instanceof Join join)) {
      request.decidePlain("Spark plans it as a " + plan.nodeName());
      return plan;
    }
    JoinKeys keys = JoinKeys.of(join);
    if (request.settings.bitmap().orElse(false) && !EqualityHash.isIdentity(keys.left())) {
      throw new IllegalArgumentException("a bitmap needs a join on one integer key");
    } else if (keys.left().isEmpty()) {
      request.decidePlain(JoinKeys.NONE);
      return plan;
    }
    List<LogicalPlan> sides = Seqs.list(join.children());
    if (request.settings.forced()) {
      sides =
          new ArrayList<>(List.of(held(spark, join, keys, true), held(spark, join, keys, false)));
    }
    int free = Hint.isOn(sides.get(0)) ? 1 : 0;
    if (Hint.isOn(sides.get(free))) {
      request.decidePlain("both sides have hints of their own");
      return plan;
    }
    sides.set(free, new ResolvedHint(sides.get(free), new HintInfo(Option.apply(request))));
    return join.withNewChildren(Seqs.of(sides));
  }

  /** Checkpoints a side that would keep a forced join from its filter. */
  private LogicalPlan held(SparkSession spark, Join join, JoinKeys keys, boolean left) {
    Dataset<Row> side = Shim.dataFrame(spark, left ? join.left() : join.right());
    LogicalPlan rows = side.queryExecution().optimizedPlan();
    AttributeSet columns = AttributeSet.apply(Seqs.of(left ? keys.left() : keys.right()));
    boolean readTwice =
        JoinKeys.keepsUnmatched(join.joinType(), left)
            && request.settings.filterLeft().orElse(left) == left;
    boolean holdsKeys = request.settings.filterLeft().orElse(!left) != left;
    return Plans.of(
        (readTwice && new SecondRead(rows).obstacle().isPresent())
                || (holdsKeys && Repeatability.of(rows, columns).rerun() == Rerun.OTHER)
            ? SecondRead.checkpointed(side)
            : side);
  }
}
