package io.bloomfold.spark.internal.join;

import static org.apache.spark.sql.functions.not;

import io.bloomfold.Filter;
import io.bloomfold.spark.internal.guard.Limits;
import io.bloomfold.spark.internal.guard.Repeatable;
import io.bloomfold.spark.internal.guard.Snapshot;
import io.bloomfold.spark.internal.probe.MightContain;
import io.bloomfold.spark.internal.probe.Probe;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rewrites the plan that Spark has analyzed for the plain join, so the keys, their coercion and the
 * schema are Spark's own. Rows that the filter rejects have no match: they are dropped, or, where
 * the join preserves them, go around it.
 */
public final class JoinPlanner {
  private static final Logger LOG = LoggerFactory.getLogger("io.bloomfold.spark.BloomJoin");

  private final Dataset<Row> plain;
  private final JoinSettings settings;
  private final SparkSession spark;
  private final LongAccumulator probes;

  /**
   * A join that is ready to run.
   *
   * @param filtersLeft null for the plain join
   * @param probes counts the rows probed, and sums those that passed, as the result is computed
   */
  public record Planned(
      Dataset<Row> rows, @Nullable Boolean filtersLeft, String decision, LongAccumulator probes) {}

  private JoinPlanner(Dataset<Row> plain, JoinSettings settings) {
    this.plain = plain;
    this.settings = settings;
    this.spark = plain.sparkSession();
    this.probes = spark.sparkContext().longAccumulator("bloomfold: rows that may match");
  }

  public static Planned plan(Dataset<Row> plain, JoinSettings settings) {
    JoinPlanner planner = new JoinPlanner(plain, settings);
    Planned planned;
    try {
      planned = planner.filtered();
    } catch (StepAside reason) {
      planned = new Planned(plain, null, "plain join: " + reason.getMessage(), planner.probes);
    }
    LOG.info("Decided on a {}", planned.decision);
    return planned;
  }

  private Planned filtered() throws StepAside {
    if (plain.isStreaming()) {
      throw new StepAside("an input is a stream");
    } else if (!Limits.canBroadcast(spark.sparkContext())) {
      throw new StepAside(Limits.UNREGISTERED);
    }
    Join join = findJoin(Plans.of(plain));
    List<JoinSide> sides = JoinSide.of(spark, join);
    if (!settings.forced()) {
      requireShuffle(plain);
    }
    Snapshot snapshot = new Snapshot(spark);
    List<JoinSide> held =
        sides.stream().map(side -> side.withRows(snapshot.of(side.rows()))).toList();
    return filtered(
        join, held, filtersLeft(sides), settings.filterLeft() == null, snapshot.unchanged());
  }

  private Planned filtered(
      Join join, List<JoinSide> sides, boolean left, boolean mayTurn, Column unchanged)
      throws StepAside {
    JoinSide probe = sides.get(left ? 0 : 1);
    JoinSide build = sides.get(left ? 1 : 0);

    Repeatable probeReads = new Repeatable(probe.rows());
    Repeatable buildReads = Repeatable.ofColumn(build.rows(), build.hash());
    if (!settings.forced()) {
      require(build, buildReads.whyUnsafe());
      require(probe, probe.preserved() ? probeReads.whyNotReread() : null);
    }
    JoinSide source = pin(build, buildReads);
    Filter filter =
        Plans.withSqlSettings(spark, () -> JoinFilter.build(source, settings)).orElse(null);
    if (filter == null) {
      throw new StepAside("a filter of " + build.name() + " would be too large to broadcast");
    }
    boolean samples = probeReads.isStreamed() && !settings.forced() && settings.maxPassRate() < 1;
    double rate = samples ? Plans.withSqlSettings(spark, () -> PassRate.of(probe, filter)) : 1;
    if (samples && rate > settings.maxPassRate()) {
      // Spark's estimates of small tables are mostly overhead, so this side may be the smaller one.
      if (mayTurn && PassRate.hasFewerRows(probe, filter.approximateCount() / 2)) {
        return filtered(join, sides, !left, false, unchanged);
      }
      throw new StepAside(
          "about %s%% of %s would pass a filter".formatted(Math.round(100 * rate), probe.name()));
    }

    Probe handle = Probe.broadcast(spark.sparkContext(), filter);
    Probe reverse =
        !build.preserved() && rate < 1 && probeReads.isColumnar()
            ? ReverseFilter.ifItPays(probe, handle, rate, filter.approximateCount(), settings.fpp())
            : null;
    JoinSide narrowed = reverse == null ? source : source.withRows(source.passing(reverse));
    LogicalPlan replacement =
        probe.preserved()
            ? bypass(join, pin(probe, probeReads), narrowed, handle)
            : joined(
                join,
                probe.withRows(probeReads.atOneVersion(probe.rows())),
                narrowed,
                handle.counting(probes, Plans.columns(source.rows())));
    return new Planned(
        Shim.dataFrame(spark, replaceJoin(Plans.of(plain), replacement)).where(unchanged),
        left,
        "filtered join: %s is tested against a %s of %s%s"
            .formatted(
                probe.name(),
                handle,
                build.name(),
                reverse == null
                    ? ""
                    : ", and that against a " + reverse + " of the rows that pass"),
        probes);
  }

  private boolean filtersLeft(List<JoinSide> sides) {
    Boolean chosen = settings.filterLeft();
    return chosen != null
        ? chosen
        : sides.get(0).estimatedBytes().compareTo(sides.get(1).estimatedBytes()) >= 0;
  }

  private static LogicalPlan joined(Join join, JoinSide probe, JoinSide build, Probe handle) {
    LogicalPlan passed = Plans.of(probe.passing(handle));
    LogicalPlan other = Plans.of(build.rows());
    return join.withNewChildren(
        Seqs.of(probe.isLeft() ? List.of(passed, other) : List.of(other, passed)));
  }

  /** Joins the rows that pass, and adds the rest with nulls for the other side's columns. */
  private LogicalPlan bypass(Join join, JoinSide probe, JoinSide build, Probe handle) {
    AttributeSet own = Plans.of(probe.rows()).outputSet();
    Column[] padded =
        Seqs.list(join.output()).stream()
            .map(column -> own.contains(column) ? column : new Literal(null, column.dataType()))
            .map(Shim::column)
            .toArray(Column[]::new);
    Column passes = MightContain.of(probe.probeValue(), handle.counting(probes, List.of()));
    Dataset<Row> unmatched = probe.rows().where(not(passes)).select(padded);
    return Plans.of(Shim.dataFrame(spark, joined(join, probe, build, handle)).union(unmatched));
  }

  /** Makes a side give the same rows on each read. Only a forced filter gets to store it. */
  private static JoinSide pin(JoinSide side, Repeatable reads) {
    Dataset<Row> rows = side.rows();
    return side.withRows(reads.whyUnsafe() == null ? reads.pin(rows) : Repeatable.stored(rows));
  }

  private static void require(JoinSide side, @Nullable String obstacle) throws StepAside {
    if (obstacle != null) {
      throw new StepAside(side.name() + " " + obstacle);
    }
  }

  /** Steps aside unless the topmost join of the physical plan shuffles its inputs. */
  static void requireShuffle(Dataset<Row> plain) throws StepAside {
    SparkPlan plan = plain.queryExecution().sparkPlan();
    if (!plan.find(BaseJoinExec.class::isInstance).exists(ShuffledJoin.class::isInstance)) {
      throw new StepAside("Spark broadcasts one side, so it has no shuffle to save");
    }
  }

  /** A join by column names is a projection of a join by condition. */
  private static Join findJoin(LogicalPlan plan) throws StepAside {
    if (plan instanceof Project project) {
      return findJoin(project.child());
    } else if (plan instanceof Join join) {
      return join;
    }
    throw new StepAside("Spark plans it as a " + plan.nodeName());
  }

  private static LogicalPlan replaceJoin(LogicalPlan plan, LogicalPlan replacement) {
    return plan instanceof Project project
        ? plan.withNewChildren(Seqs.of(List.of(replaceJoin(project.child(), replacement))))
        : replacement;
  }
}
