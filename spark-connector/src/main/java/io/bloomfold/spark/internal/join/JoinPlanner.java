package io.bloomfold.spark.internal.join;

import io.bloomfold.Filter;
import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.input.Repeatability;
import io.bloomfold.spark.internal.input.Snapshot;
import io.bloomfold.spark.internal.plan.JoinKeys;
import io.bloomfold.spark.internal.probe.Probe;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Decides which side of a join to filter, and builds the filters. */
public final class JoinPlanner {
  private static final int SAMPLED_PARTITIONS = 16;

  /** Reading this many keeps the head of a sorted file from deciding alone. */
  private static final int SAMPLED_ROWS = 1 << 21;

  /** Keeps the sample at 256 KiB. */
  private static final int SAMPLE_STRIDE = 64;

  private final JoinSettings settings;
  private final SparkSession spark;
  private final Column unchanged;

  private JoinPlanner(JoinSettings settings, SparkSession spark, Column unchanged) {
    this.settings = settings;
    this.spark = spark;
    this.unchanged = unchanged;
  }

  /** Plans the filters of a plain join, or says why it gets none. */
  public static JoinPlan plan(Dataset<Row> plain, JoinSettings settings) throws StepAside {
    SparkSession spark = plain.sparkSession();
    if (plain.isStreaming()) {
      throw new StepAside("an input is a stream");
    } else if (!Probe.canBroadcast(spark.sparkContext())) {
      throw new StepAside(Probe.UNREGISTERED);
    }
    Join join = findJoin(Plans.of(plain));
    JoinType type = join.joinType();
    JoinKeys keys = JoinKeys.of(join);
    if (!JoinKeys.dropsLeft(type) && !JoinKeys.dropsRight(type)) {
      throw new StepAside("a " + type.sql().toLowerCase(Locale.ROOT) + " join keeps every row");
    } else if (keys.left().isEmpty()) {
      throw new StepAside("the condition has no equality whose keys can be hashed safely");
    }
    List<Boolean> shuffled = settings.forced() ? List.of(true, true) : shuffledSides(plain);
    Snapshot snapshot = new Snapshot(spark);
    // One snapshot holds both sides, so that no write to a table falls between them.
    Join held = findJoin(Plans.of(snapshot.of(plain)));
    JoinSide left =
        new JoinSide(
            true, Shim.dataFrame(spark, held.left()), keys.left(), !JoinKeys.dropsLeft(type));
    JoinSide right =
        new JoinSide(
            false, Shim.dataFrame(spark, held.right()), keys.right(), !JoinKeys.dropsRight(type));
    JoinPlanner planner = new JoinPlanner(settings, spark, snapshot.unchanged());
    boolean filtersLeft =
        settings.filterLeft().orElseGet(() -> bytes(left).compareTo(bytes(right)) >= 0);
    if (!shuffled.get(filtersLeft ? 0 : 1)) {
      throw new StepAside(
          (filtersLeft ? left : right).name()
              + " is stored by its keys, so it has no shuffle to save");
    }
    boolean maySwap = settings.filterLeft().isEmpty() && !shuffled.contains(false);
    return planner.filter(filtersLeft ? left : right, filtersLeft ? right : left, maySwap);
  }

  private JoinPlan filter(JoinSide probe, JoinSide build, boolean maySwap) throws StepAside {
    Repeatability probeReads = new Repeatability(probe.rows());
    Repeatability buildReads = Repeatability.ofColumn(build.rows(), build.hash());
    if (!settings.forced()) {
      require(build, buildReads.whyUnsafe());
      require(probe, probe.preserved() ? probeReads.whyNotReread() : null);
    }
    JoinSide source = pin(build, buildReads);
    Filter filter =
        Plans.withSqlSettings(
                spark, () -> JoinFilter.build(source.values(), source.keys(), settings))
            .orElseThrow(
                () ->
                    new StepAside(
                        "a filter of " + build.name() + " would be too large to broadcast"));
    boolean samples = probeReads.isPlainScan() && !settings.forced() && settings.maxPassRate() < 1;
    double rate = samples ? Plans.withSqlSettings(spark, () -> passRate(probe, filter)) : 1;
    if (samples && rate > settings.maxPassRate()) {
      // Spark's estimates of small tables are mostly overhead, so this side may be the smaller one.
      if (maySwap && hasFewerRows(probe, filter.approximateCount() / 2)) {
        return filter(build, probe, false);
      }
      throw new StepAside(
          "about %s%% of %s would pass a filter".formatted(Math.round(100 * rate), probe.name()));
    }
    Probe forward = Probe.broadcast(spark.sparkContext(), filter);
    JoinSide tested =
        probe.preserved()
            ? pin(probe, probeReads)
            : probe.withRows(probeReads.atOneVersion(probe.rows()));
    Optional<Filter> reverse = Optional.empty();
    if (!build.preserved() && rate < 1 && probeReads.isColumnar()) {
      reverse =
          ReverseFilter.ifItPays(probe, forward, rate, filter.approximateCount(), settings.fpp());
    }
    return new JoinPlan(
        tested,
        forward,
        source,
        reverse.map(keys -> Probe.broadcast(spark.sparkContext(), keys)),
        unchanged);
  }

  private static double passRate(JoinSide side, Filter filter) {
    long[] sample =
        Values.sample(side.values().values(), SAMPLED_PARTITIONS, SAMPLED_ROWS, SAMPLE_STRIDE)
            .stream()
            .flatMapToLong(LongStream::of)
            .toArray();
    return (double) LongStream.of(sample).filter(filter::mightContain).count()
        / Math.max(1, sample.length);
  }

  /** Reads only the first rows, so that a large side is not counted. */
  private static boolean hasFewerRows(JoinSide side, long rows) {
    int most = (int) Math.min(rows, SAMPLED_ROWS / SAMPLED_PARTITIONS);
    return side.rows().select(side.hash()).takeAsList(most).size() < most;
  }

  private static BigInteger bytes(JoinSide side) {
    return side.rows().queryExecution().optimizedPlan().stats().sizeInBytes().bigInteger();
  }

  /** Makes a side give the same rows on each read. Only a forced filter gets to checkpoint it. */
  private static JoinSide pin(JoinSide side, Repeatability reads) {
    Dataset<Row> rows = side.rows();
    return side.withRows(reads.whyUnsafe() == null ? reads.pin(rows) : Snapshot.checkpointed(rows));
  }

  private static void require(JoinSide side, @Nullable String obstacle) throws StepAside {
    if (obstacle != null) {
      throw new StepAside(side.name() + " " + obstacle);
    }
  }

  /** Returns whether the topmost join of the physical plan shuffles its left and its right. */
  private static List<Boolean> shuffledSides(Dataset<Row> plain) throws StepAside {
    SparkPlan plan = plain.queryExecution().executedPlan();
    plan = plan instanceof AdaptiveSparkPlanExec adaptive ? adaptive.initialPlan() : plan;
    Option<SparkPlan> join = plan.find(BaseJoinExec.class::isInstance);
    if (!join.exists(ShuffledJoin.class::isInstance)) {
      throw new StepAside("Spark broadcasts one side, so it has no shuffle to save");
    }
    return Seqs.list(join.get().children()).stream()
        .map(
            side ->
                side.exists(node -> node instanceof Exchange || node instanceof ReusedExchangeExec))
        .toList();
  }

  private static Join findJoin(LogicalPlan plan) throws StepAside {
    if (plan instanceof Project project) {
      return findJoin(project.child());
    } else if (plan instanceof Join join) {
      return join;
    }
    throw new StepAside("Spark plans it as a " + plan.nodeName());
  }
}
