package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.guard.Repeatable;
import io.bloomfold.spark.internal.probe.MightContain;
import io.bloomfold.spark.internal.probe.Probe;
import io.bloomfold.spark.internal.shim.Plans;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Narrows both sides of an anti join of a batch to a larger history. A filter of the batch picks
 * the history's rows that may match, and a filter of those picks the batch's.
 *
 * @param candidates the history's rows that may match
 * @param mayMatch false for the batch's rows that certainly do not; null where that is not known
 */
public record AntiJoin(Dataset<Row> candidates, @Nullable Column mayMatch) {
  private static final Logger LOG = LoggerFactory.getLogger("io.bloomfold.spark.Dedup");

  /** The batch's filter sees every row of the history, so its few mistakes add up. */
  private static final JoinSettings STRICT = new JoinSettings(null, 0.002, null, null, 1, false);

  /** Narrows the join of a batch that gives the same rows whenever it is read. */
  public static AntiJoin of(Dataset<Row> batch, Dataset<Row> history, Column condition) {
    Dataset<Row> plain = batch.join(history, condition, "left_anti");
    SparkSession spark = batch.sparkSession();
    try {
      JoinPlanner.requireShuffle(plain);
      List<JoinSide> sides = JoinSide.of(spark, (Join) Plans.of(plain));
      return Plans.withSqlSettings(spark, () -> narrow(sides.get(0), sides.get(1)));
    } catch (StepAside reason) {
      LOG.info("Running the plain anti join: {}", reason.getMessage());
      return new AntiJoin(history, null);
    }
  }

  private static AntiJoin narrow(JoinSide batch, JoinSide history) {
    Dataset<Row> candidates =
        test(history, batch).map(history.rows()::where).orElse(history.rows());
    if (Repeatable.ofColumn(history.rows(), history.hash()).whyUnsafe() != null) {
      return new AntiJoin(candidates, null);
    }
    // The second read takes the candidates from this shuffle, and not from the history.
    Dataset<Row> kept = Plans.planOnce(candidates.repartition(history.hash()));
    return new AntiJoin(kept, test(batch, history.withRows(kept)).orElse(null));
  }

  private static Optional<Column> test(JoinSide probe, JoinSide build) {
    SparkContext context = probe.rows().sparkSession().sparkContext();
    return JoinFilter.build(build, STRICT)
        .map(filter -> MightContain.of(probe.probeValue(), Probe.broadcast(context, filter)));
  }
}
