package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.join.exec.ProbeExec;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.StringPredicate;
import org.apache.spark.sql.catalyst.expressions.StringRegexExpression;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.LimitExec;
import org.apache.spark.sql.execution.RDDScanExec;
import org.apache.spark.sql.execution.RowDataSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.Option;

/**
 * Estimates an operator's rows from its children's: by its metrics once it has run, and until then
 * by the shape of its conditions. A wrong estimate costs time, never a row.
 */
public final class RowEstimates {
  /** About how many times smaller a row is in a file than in Spark's reckoning. */
  private static final double COMPRESSION = 4;

  /** A scan that gives this many times fewer rows than estimated has skipped the others. */
  private static final double SKIPPING = 8;

  private static final double EQUAL = 0.1;
  private static final double BOUND = 0.3;
  private static final double UNKNOWN = 0.5;

  /** A HAVING mostly looks for the few groups that stand out. */
  private static final double HAVING = 0.03;

  /** Spark gives an unknown size as the largest long, and scales it with the columns. */
  private static final double UNKNOWN_BYTES = 0x1p55;

  private static final double RDD_ROWS = 1 << 13;
  private static final double REMOTE_ROWS = 1 << 20;

  private RowEstimates() {}

  static Estimate of(PlanNode node, List<Estimate> inputs) {
    SparkPlan plan = node.plan;
    if (inputs.isEmpty()) {
      return scan(node);
    }
    Estimate first = inputs.get(0);
    if (node.isFinishedStage()) {
      return first.withRows(
          ((QueryStageExec) plan).getRuntimeStatistics().rowCount().get().doubleValue());
    } else if (plan instanceof ProbeExec filter) {
      return first.and(node.hasRun() ? measured(node, filter, first) : filter.causes());
    } else if (plan instanceof FilterExec filter) {
      double guess = share(filter.condition());
      return guess == 1 ? first : first.and(Map.of(plan.id(), share(node, guess, first)));
    } else if (plan instanceof BaseJoinExec join) {
      return join(join.joinType(), first, inputs.get(1));
    } else if (plan instanceof LimitExec limit && limit.limit() >= 0) {
      return first.and(Map.of(plan.id(), Math.min(1, limit.limit() / first.rows())));
    } else if (inputs.size() == 1) {
      return first;
    }
    double rows = inputs.stream().mapToDouble(Estimate::rows).sum();
    double kept = inputs.stream().mapToDouble(Estimate::kept).max().orElse(1);
    return new Estimate(rows, Map.of(plan.id(), kept));
  }

  /**
   * Returns the rows to expect of an exchange whose inputs have no known size, until it has run. So
   * a larger table waits for it, and is filtered if it turns out small. A database is expected to
   * hold more than an RDD, which is mostly a list or a stream's batch.
   */
  static OptionalDouble untilMeasured(PlanNode exchange) {
    List<PlanNode> leaves = exchange.leaves().toList();
    if (exchange.exists(PlanNode::isFinishedStage)) {
      return OptionalDouble.empty();
    } else if (leaves.stream().allMatch(RowEstimates::isMergeSource)) {
      return OptionalDouble.of(1);
    } else if (!leaves.stream()
        .allMatch(leaf -> leaf.scanBytes >= UNKNOWN_BYTES && !isStored(leaf))) {
      return OptionalDouble.empty();
    }
    return OptionalDouble.of(
        leaves.stream().anyMatch(RowEstimates::isRemote) ? REMOTE_ROWS : RDD_ROWS);
  }

  /** Returns the rows that the scans below an operator have yet to read. */
  static double toRead(PlanNode node) {
    if (node.children.isEmpty()) {
      return node.scanBytes < UNKNOWN_BYTES ? scan(node).rows() : 0;
    }
    return node.isFinishedStage()
        ? 0
        : node.children.stream().mapToDouble(RowEstimates::toRead).sum();
  }

  /** Delta stores the source of a MERGE with a guess for its size, which after a join is vast. */
  private static boolean isMergeSource(PlanNode leaf) {
    return leaf.plan instanceof RDDScanExec stored
        && "mergeMaterializedSource".equals(stored.rdd().name());
  }

  /** Spark has no size for a partitioned table without statistics, and those are the largest. */
  private static boolean isStored(PlanNode leaf) {
    return leaf.plan instanceof FileSourceScanExec
        || leaf.table().filter(HiveTableRelation.class::isInstance).isPresent();
  }

  private static boolean isRemote(PlanNode leaf) {
    return leaf.plan instanceof RowDataSourceScanExec || leaf.plan instanceof BatchScanExec;
  }

  /** Returns whether an operator is a condition on an aggregate's results. */
  static boolean isHaving(PlanNode node) {
    PlanNode input = node.children.isEmpty() ? node : node.children.get(0);
    return node.plan instanceof FilterExec filter
        && Plans.isAggregate(input.plan)
        && share(filter.condition()) <= BOUND;
  }

  private static Estimate scan(PlanNode node) {
    double rows =
        node.table()
            .map(
                table ->
                    table.stats().rowCount().isDefined()
                        ? table.stats().rowCount().get().doubleValue()
                        : node.scanBytes * COMPRESSION / Math.max(1, width(node, table)))
            .orElse(1.0);
    Estimate all = new Estimate(Math.max(1, rows), Map.of());
    if (node.plan instanceof FileSourceScanExec files && files.partitionFilters().nonEmpty()) {
      double share = 1;
      for (Expression condition : Seqs.list(files.partitionFilters())) {
        share *= share(condition);
      }
      // Spark has already taken the other partitions out of a catalog table's size.
      Estimate pruned = all.and(Map.of(files.id(), share));
      return files.tableIdentifier().isDefined() ? pruned.withRows(all.rows()) : pruned;
    } else if (node.plan instanceof RowDataSourceScanExec remote) {
      // A database applies conditions itself, so that the plan has no filter for them.
      int conditions =
          remote
              .handledFilters()
              .count(test -> !(test instanceof org.apache.spark.sql.sources.IsNotNull));
      return conditions == 0 ? all : all.and(Map.of(remote.id(), Math.pow(BOUND, conditions)));
    }
    return all;
  }

  /** Leaves out the columns of a file's metadata, which are not stored in its rows. */
  private static int width(PlanNode scan, LogicalPlan table) {
    return (scan.plan instanceof FileSourceScanExec files
            ? files.relation().schema()
            : table.schema())
        .defaultSize();
  }

  /** Takes each key of the smaller side to be unique, as in a join of facts to a dimension. */
  private static Estimate join(JoinType type, Estimate left, Estimate right) {
    boolean dropsLeft = JoinKeys.dropsLeft(type);
    boolean dropsRight = JoinKeys.dropsRight(type);
    if (dropsLeft && dropsRight) {
      Estimate fromLeft = left.and(right.beyond(left));
      Estimate fromRight = right.and(left.beyond(right));
      return type instanceof LeftSemi$ || fromLeft.rows() >= fromRight.rows()
          ? fromLeft
          : fromRight;
    } else if (dropsLeft || dropsRight) {
      return dropsLeft ? right : left;
    }
    return new Estimate(left.rows() + right.rows(), Map.of());
  }

  /** Shares out what a probe has really dropped among the conditions that its filter stood for. */
  private static Map<Integer, Double> measured(PlanNode node, ProbeExec probe, Estimate input) {
    double in = Math.max(rowsIn(node), input.rows() / SKIPPING);
    double kept = (rowsOut(node).orElse(0L) + 1) / (in + 1);
    double each = Math.pow(kept, 1.0 / probe.causes().size());
    return probe.causes().keySet().stream().collect(Collectors.toMap(id -> id, id -> each));
  }

  private static double share(PlanNode filter, double guess, Estimate input) {
    if (!filter.hasRun()) {
      return isHaving(filter) ? HAVING : guess;
    }
    double in = Math.max(rowsIn(filter), filter.isPlainScan() ? input.rows() / SKIPPING : 0);
    return Math.min(1, (rowsOut(filter).orElse(0L) + 1) / (in + 1));
  }

  static double rowsIn(PlanNode node) {
    PlanNode counted = node.children.get(0);
    while (rowsOut(counted).isEmpty() && counted.children.size() == 1) {
      counted = counted.children.get(0);
    }
    return metric(node, "numInputRows").orElse(rowsOut(counted).orElse(0L));
  }

  /** The second name is Comet's. */
  static Optional<Long> rowsOut(PlanNode node) {
    return metric(node, "numOutputRows").or(() -> metric(node, "output_rows"));
  }

  private static Optional<Long> metric(PlanNode node, String name) {
    Option<SQLMetric> metric = node.actual.metrics().get(name);
    return metric.isDefined() ? Optional.of(metric.get().value()) : Optional.empty();
  }

  /** Guesses the share of rows that pass a condition. */
  public static double share(Expression condition) {
    if (condition instanceof And both) {
      return share(both.left()) * share(both.right());
    } else if (condition instanceof Or either) {
      return Math.min(1, share(either.left()) + share(either.right()));
    } else if (condition instanceof Not not) {
      return Math.max(UNKNOWN, 1 - share(not.child()));
    } else if (condition instanceof IsNotNull
        || condition instanceof BloomFilterMightContain
        || condition instanceof DynamicPruningExpression) {
      return 1;
    } else if (condition instanceof EqualTo
        || condition instanceof In
        || condition instanceof InSet
        || condition instanceof StringPredicate
        || condition instanceof StringRegexExpression) {
      return EQUAL;
    }
    return condition instanceof BinaryComparison ? BOUND : UNKNOWN;
  }
}
