package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.input.SecondRead;
import io.bloomfold.spark.internal.join.exec.FilterSource;
import io.bloomfold.spark.internal.join.exec.JoinSettings;
import io.bloomfold.spark.internal.join.exec.KeySet;
import io.bloomfold.spark.internal.join.exec.StageFilter;
import io.bloomfold.spark.internal.plan.Fallback;
import io.bloomfold.spark.internal.shim.Plans;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution$;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RDDScanExec;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.RowDataSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.adaptive.TableCacheQueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * The filter of a side whose unmatched rows a join keeps. Those that fail it have no match, so they
 * go around the join and its shuffle, at the cost of a second scan:
 *
 * <pre>
 * big LEFT JOIN small  =  (big, passing) LEFT JOIN small  UNION ALL  (big, failing), with nulls
 * </pre>
 *
 * <p>{@link TransferFilters} leaves this on the logical join, and has the filter built and tried on
 * a sample. If few rows pass, {@link SplitJoins} then rewrites the join.
 */
final class Bypass {
  private static final TreeNodeTag<Bypass> TAG = new TreeNodeTag<>("bloomfold.bypass");
  private static final int SAMPLED_PARTITIONS = 16;

  /** Reading this many keeps the head of a sorted file from deciding alone. */
  private static final int SAMPLED_ROWS = 1 << 21;

  /** Keeps the sample at 256 KiB. */
  private static final int SAMPLE_STRIDE = 64;

  /**
   * For its change feed, Delta keeps the first row of each such number, and gives the numbers of
   * old rows to inserted ones too. Which row it then loses depends on their order, which must stay.
   */
  private static final String DELTA_FEED_ID = "_target_row_index_";

  final Transfer transfer;
  final FilterSource source;
  private final Join join;
  private final AtomicBoolean missed = new AtomicBoolean();
  private volatile @Nullable Double passRate;

  private Bypass(Transfer transfer, FilterSource source, Join join) {
    this.transfer = transfer;
    this.source = source;
    this.join = join;
  }

  /** Says why the rows of a transfer's site cannot or should not go around its join. */
  static Optional<String> obstacle(Transfer transfer) {
    if (!(Plans.logical(transfer.join().plan).orElse(null) instanceof Join join)) {
      return Optional.of("Spark has rewritten it");
    }
    String name = "the " + transfer.side() + " side ";
    LogicalPlan side = transfer.filtersLeft() ? join.left() : join.right();
    SecondRead numbered = new SecondRead(withoutRowIds(side));
    SecondRead reads = numbered.isOrdered() ? numbered : new SecondRead(side);
    if (reads.obstacle().isPresent()) {
      return reads.obstacle().map(name::concat);
    } else if (!isOneScan(transfer.site().plan)) {
      return Optional.of(name + "is no plain scan, so it cannot be read twice");
    } else if (reads.isSlow() && transfer.request().isEmpty()) {
      return Optional.of("a second scan would cost more than the shuffle");
    } else if (transfer.site().isAskedForItsFile()) {
      return Optional.of("a later step calls input_file_name()");
    }
    return isPartitioningUsed(transfer.join()) && !transfer.settings().forced()
        ? Optional.of("a later step uses its partitioning")
        : Optional.empty();
  }

  /**
   * A MERGE numbers its target's rows. Both probes sit above that step, so two scans that meet the
   * rows in one order give each row the number that it has in stock Spark.
   */
  private static LogicalPlan withoutRowIds(LogicalPlan plan) {
    return plan.mapChildren(Bypass::withoutRowIds)
        .mapExpressions(
            value ->
                value instanceof Alias id
                        && id.child() instanceof MonotonicallyIncreasingID
                        && !id.name().equals(DELTA_FEED_ID)
                    ? id.mapChildren(number -> new Literal(0L, number.dataType()))
                    : value);
  }

  /**
   * Returns whether both uses of an operator would read one list of files. They do if they share
   * its scan objects, which Spark copies only to change their subqueries or their buckets. A Hive
   * scan lists its files whenever it runs. The subquery that finds the files for Iceberg to rewrite
   * runs once, and narrows the one scan object that both copies hold.
   */
  static boolean isOneScan(SparkPlan plan) {
    if (ScanSources.isCopyOnWrite(plan)) {
      return SQLConf.get().subqueryReuseEnabled();
    }
    boolean known =
        plan instanceof ProjectExec
            || plan instanceof FilterExec
            || plan instanceof GenerateExec
            || plan instanceof UnionExec
            || plan instanceof BatchScanExec
            || plan instanceof InMemoryTableScanExec
            || plan instanceof LocalTableScanExec
            || plan instanceof RangeExec
            || plan instanceof RDDScanExec
            || plan instanceof RowDataSourceScanExec
            || plan instanceof TableCacheQueryStageExec
            || (plan instanceof FileSourceScanExec files
                && files.relation().bucketSpec().isEmpty());
    return known
        && !plan.expressions().exists(value -> value.exists(PlanExpression.class::isInstance))
        && plan.children().forall(Bypass::isOneScan);
  }

  /** A union has no partitioning, and Spark rejects a new plan that needs one more shuffle. */
  private static boolean isPartitioningUsed(PlanNode node) {
    PlanNode above = node.parent;
    return above != null
        && !(above.plan instanceof Exchange)
        && (!(above.plan.requiredChildDistribution().apply(above.children.indexOf(node))
                instanceof UnspecifiedDistribution$)
            || isPartitioningUsed(above));
  }

  /** Returns the bypass of a transfer whose source has finished. It lasts from plan to plan. */
  static Bypass of(Transfer transfer, FilterSource source) {
    Join join = (Join) Plans.logical(transfer.join().plan).orElseThrow();
    Bypass bypass = on(join).orElseGet(() -> new Bypass(transfer, source, join));
    join.setTagValue(TAG, bypass);
    return bypass;
  }

  /**
   * Spark copies tags to other nodes, so a bypass counts only for the join that it was made for.
   */
  static Optional<Bypass> on(Join join) {
    Bypass bypass = join.getTagValue(TAG).getOrElse(() -> null);
    return Optional.ofNullable(bypass).filter(own -> own.isFor(join));
  }

  private boolean isFor(Join other) {
    LogicalPlan keys = transfer.filtersLeft() ? other.right() : other.left();
    return other.joinType().equals(join.joinType())
        && other.condition().equals(join.condition())
        && keys.exists(
            step -> step instanceof LogicalQueryStage started && hasSource(started.physicalPlan()));
  }

  private boolean hasSource(SparkPlan plan) {
    Object result = source.stage().resultOption();
    return new PlanNode(plan)
        .exists(
            node -> node.plan instanceof QueryStageExec stage && stage.resultOption() == result);
  }

  /** Builds the filter, and tries it on a sample. */
  synchronized void prepare(SparkSession spark) {
    source.build();
    if (passRate == null) {
      JoinSettings settings = transfer.settings();
      // A sample of Iceberg's target would search for its files again, and read all their columns.
      boolean unsampled =
          settings.forced()
              || settings.maxPassRate() == 1
              || transfer.site().plan.exists(ScanSources::isCopyOnWrite);
      passRate =
          unsampled || source.filter().isEmpty()
              ? 0.0
              : Fallback.attempt("sampling a side of a join", () -> sample(spark), 1.0);
    }
  }

  /** Returns the filter, once it is known to pay. */
  Optional<StageFilter> filter() {
    Double rate = passRate;
    return rate != null && rate <= transfer.settings().maxPassRate()
        ? source.filter()
        : Optional.empty();
  }

  /**
   * Says why the join should no longer wait for this. A bypass that pays may have been settled just
   * after {@link SplitJoins} looked, so it gets one more plan.
   */
  Optional<String> refusal() {
    Double rate = passRate;
    if (!isFor(join)) {
      return Optional.of("the other side's stage belongs to another part of the query");
    } else if (rate != null && rate > transfer.settings().maxPassRate()) {
      return Optional.of(
          "about %s%% of the %s side would pass a filter"
              .formatted(Math.round(100 * rate), transfer.side()));
    }
    return rate != null && missed.getAndSet(true)
        ? Optional.of("Spark has rewritten it")
        : Optional.empty();
  }

  private double sample(SparkSession spark) {
    Dataset<Row> hashes =
        Plans.query(
            spark,
            List.of(Plans.alias(JoinKeys.probeValue(transfer.siteKeys()), "hash")),
            withoutStages(transfer.filtersLeft() ? join.left() : join.right()));
    JavaRDD<long[]> values = Values.of(hashes, hashes.col("hash"));
    KeySet keys = source.filter().orElseThrow().load();
    return Plans.withSqlSettings(
            spark, () -> Values.sample(values, SAMPLED_PARTITIONS, SAMPLED_ROWS, SAMPLE_STRIDE))
        .stream()
        .flatMapToLong(LongStream::of)
        .map(value -> keys.mightContain(value) ? 1 : 0)
        .average()
        .orElse(0);
  }

  /** The stage of a cache belongs to the main query. */
  private static LogicalPlan withoutStages(LogicalPlan plan) {
    return plan instanceof LogicalQueryStage stage
        ? withoutStages(stage.logicalPlan())
        : plan.mapChildren(Bypass::withoutStages);
  }
}
