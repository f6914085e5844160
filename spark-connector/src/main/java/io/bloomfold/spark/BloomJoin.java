package io.bloomfold.spark;

import io.bloomfold.spark.internal.join.JoinPlan;
import io.bloomfold.spark.internal.join.JoinPlanner;
import io.bloomfold.spark.internal.join.StepAside;
import io.bloomfold.spark.internal.probe.ProbeMetrics;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A join with the schema and the rows of {@code left.join(right, ...)}, in which rows that cannot
 * match skip the shuffle. It serves inner, left, right, semi and anti joins. Where a filter would
 * not pay or not be safe, the result is the plain join, and the reason is logged.
 *
 * <p>Planning runs jobs: it reads one side's keys, and a sample of the other's. The result reads
 * the files that both had at the call, and fails if one was rewritten in between.
 */
public final class BloomJoin {
  private static final Logger LOG = LoggerFactory.getLogger(BloomJoin.class);

  private final ProbeMetrics probes;
  private Dataset<Row> result;
  private Optional<JoinOptions.Side> filteredSide = Optional.empty();
  private String decision;

  private BloomJoin(Dataset<Row> plain, JoinOptions options) {
    probes = ProbeMetrics.of(plain.sparkSession().sparkContext());
    try {
      JoinPlan plan = JoinPlanner.plan(plain, options.settings());
      result = plan.rewrite(plain, probes);
      filteredSide =
          Optional.of(plan.filtersLeft() ? JoinOptions.Side.LEFT : JoinOptions.Side.RIGHT);
      decision = plan.decision();
    } catch (StepAside reason) {
      result = plain;
      decision = "plain join: " + reason.getMessage();
    }
    LOG.info("Decided on a {}", decision);
  }

  /** Joins by a condition. The type is one of Spark's names, such as "inner" or "left_anti". */
  public static Dataset<Row> join(
      Dataset<?> left, Dataset<?> right, Column condition, String type) {
    return plan(left, right, condition, type, JoinOptions.defaults()).result();
  }

  /** Joins by columns that both sides have, which then appear once. */
  public static Dataset<Row> join(
      Dataset<?> left, Dataset<?> right, List<String> columns, String type) {
    return plan(left, right, columns, type, JoinOptions.defaults()).result();
  }

  /** Plans a join by a condition, with options, and keeps the decision and the counts. */
  public static BloomJoin plan(
      Dataset<?> left, Dataset<?> right, Column condition, String type, JoinOptions options) {
    return new BloomJoin(left.join(right, condition, type), options);
  }

  /** Plans a join by column names, with options, and keeps the decision and the counts. */
  public static BloomJoin plan(
      Dataset<?> left, Dataset<?> right, List<String> columns, String type, JoinOptions options) {
    return new BloomJoin(left.join(right, columns.toArray(String[]::new), type), options);
  }

  /** Returns the joined rows, not yet computed. */
  public Dataset<Row> result() {
    return result;
  }

  /** Returns the side that is filtered, or nothing for the plain join. */
  public Optional<JoinOptions.Side> filteredSide() {
    return filteredSide;
  }

  /** Says in a line which filter is used, or why none is. The wording may change. */
  public String decision() {
    return decision;
  }

  /**
   * Returns how many rows have been tested so far, over all actions on the result. Like any of
   * Spark's metrics, it counts a stage that runs again twice.
   */
  public long rowsProbed() {
    return probes.rowsIn().value();
  }

  /** Returns how many of the tested rows went on to the join, over all actions. */
  public long rowsPassed() {
    return probes.rowsOut().value();
  }

  /** Sets both counts to zero, so that they are those of the next action alone. */
  public void resetCounts() {
    probes.rowsIn().reset();
    probes.rowsOut().reset();
  }
}
