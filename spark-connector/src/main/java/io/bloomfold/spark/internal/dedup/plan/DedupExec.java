package io.bloomfold.spark.internal.dedup.plan;

import io.bloomfold.spark.internal.dedup.RowLayout;
import io.bloomfold.spark.internal.dedup.TwoPassDedup;
import io.bloomfold.spark.internal.plan.Fallback;
import io.bloomfold.spark.internal.plan.LogNames;
import io.bloomfold.spark.internal.plan.QueryEnd;
import io.bloomfold.spark.internal.shim.JavaPlan;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Runs a {@link TwoPassDedup}. Its children are the rows, then perhaps a scan of only their keys,
 * and then perhaps a history.
 */
public final class DedupExec extends JavaPlan {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger("io.bloomfold.spark.Dedup");

  /** Canonical plans are equal only with the same notes. */
  private static final Notes CANONICAL =
      new Notes(
          "",
          "",
          false,
          false,
          false,
          rows -> {
            throw new IllegalStateException("a canonical plan is only compared");
          });

  private final RowLayout layout;
  private final boolean hasHistory;
  private final transient Notes notes;
  private final scala.collection.immutable.List<SparkPlan> inputs;
  private @Nullable DedupMetrics counts;
  private volatile boolean gaveUp;

  /**
   * What the planner knows, none of which changes the result.
   *
   * @param followsADedup whether the rows can be read twice only if a dedup below keeps its filter
   * @param plain gives the same rows by Spark's own operators, from its own scan or the given rows
   */
  public record Notes(
      String title,
      String tables,
      boolean ordered,
      boolean cheapKeys,
      boolean followsADedup,
      Function<Optional<RDD<InternalRow>>, RDD<InternalRow>> plain) {}

  /** Spark copies an operator by this constructor. */
  public DedupExec(
      RowLayout layout,
      boolean hasHistory,
      Notes notes,
      scala.collection.immutable.List<SparkPlan> inputs) {
    this.layout = layout;
    this.hasHistory = hasHistory;
    this.notes = notes;
    this.inputs = inputs;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    RDD<InternalRow> rows = inputs.head().execute();
    Optional<JavaRDD<InternalRow>> keys =
        inputs.size() == (hasHistory ? 3 : 2)
            ? SameFiles.of(inputs.apply(1).execute(), rows)
            : Optional.empty();
    Optional<JavaRDD<InternalRow>> history =
        hasHistory ? Optional.of(inputs.last().execute().toJavaRDD()) : Optional.empty();
    boolean ordered =
        notes.ordered() || rows.outputDeterministicLevel().equals(DeterministicLevel.DETERMINATE());
    TwoPassDedup dedup =
        new TwoPassDedup(rows.toJavaRDD(), layout, ordered, notes.cheapKeys(), counts());
    long start = System.nanoTime();
    boolean mayGiveUp = !hasHistory && layout.suitsAHashAggregate();
    Optional<TwoPassDedup.KeptRows> result =
        notes.followsADedup() && !repeats(inputs.head())
            ? Optional.empty()
            : Fallback.attempt(
                "the first pass of a dedup",
                () -> Plans.withSqlSettings(session(), () -> dedup.run(keys, history, mayGiveUp)),
                Optional.empty());
    gaveUp = result.isEmpty();
    if (result.isEmpty()) {
      String reason = "a trial showed that it would not pay, or failed";
      logNoFilter(Level.INFO, notes.title(), notes.tables(), sparkContext(), reason);
      // A query of its own would run the dedup below once more.
      return notes.plain().apply(Optional.of(rows).filter(own -> notes.followsADedup()));
    }
    QueryEnd.then(sparkContext(), result.get().release());
    Plans.report(sparkContext(), counts().rowsIn(), result.get().rowsIn());
    Plans.report(sparkContext(), counts().buildTime(), (System.nanoTime() - start) / 1_000_000);
    return result.get().rows().rdd();
  }

  /** Names a dedup in the log, and says why it is left to Spark. */
  static void logNoFilter(
      Level level, String title, String tables, SparkContext context, String reason) {
    LOG.atLevel(level)
        .log("No filter for {} of {}, in {}: {}", title, tables, LogNames.query(context), reason);
  }

  /** Returns whether each dedup in a plan that has run was one of ours, and kept its filter. */
  private static boolean repeats(SparkPlan plan) {
    return plan instanceof DedupExec below
        ? !below.gaveUp
        : !Plans.groups(plan)
            && !(plan instanceof BaseJoinExec || plan instanceof ExchangeQueryStageExec)
            && plan.children().forall(DedupExec::repeats);
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Seqs.map(counts().byName());
  }

  /** Made on first use, since Spark also copies an operator on threads that have no session. */
  private synchronized DedupMetrics counts() {
    if (counts == null) {
      counts = DedupMetrics.of(sparkContext());
    }
    return counts;
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return inputs.head().output().toList();
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> children() {
    return inputs;
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return new DedupExec(layout, hasHistory, notes, Seqs.of(children));
  }

  @Override
  public List<Object> arguments() {
    return Arrays.asList(layout, hasHistory, notes, inputs);
  }

  @Override
  public SparkPlan doCanonicalize() {
    List<SparkPlan> children = Seqs.list(inputs).stream().map(SparkPlan::canonicalized).toList();
    return new DedupExec(layout, hasHistory, CANONICAL, Seqs.of(children));
  }

  @Override
  public String nodeName() {
    return layout.dropsRepeats()
        ? (hasHistory ? "BloomfoldNewRows" : "BloomfoldDistinct")
        : "BloomfoldAntiJoin";
  }

  @Override
  public String argString(int maxFields) {
    return notes.title() + (gaveUp ? ", left to Spark after a trial" : "");
  }
}
