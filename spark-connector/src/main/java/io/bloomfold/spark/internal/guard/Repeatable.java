package io.bloomfold.spark.internal.guard;

import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.EliminateSubqueryAliases;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.optimizer.ColumnPruning;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Deduplicate;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.ResolvedHint;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap$;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a dataset gives the same rows each time it is read. A filter built from one read
 * and applied to another would lose rows otherwise. Only what is known to repeat is accepted.
 */
public final class Repeatable {
  /** Marks a relation of Bloomfold's own, which gives the same rows on every read, or fails. */
  public interface Relation {}

  private static final Set<Class<? extends LogicalPlan>> ROW_BY_ROW =
      Set.of(
          Filter.class,
          Generate.class,
          LocalRelation.class,
          OneRowRelation.class,
          Project.class,
          Range.class,
          ResolvedHint.class,
          SubqueryAlias.class,
          Union.class,
          View.class);

  private final List<String> obstacles = new ArrayList<>();
  private final List<String> costlySteps = new ArrayList<>();
  private final SparkSession spark;
  private boolean dependsOnPlanningTime;
  private boolean versioned;
  private boolean repartitions;
  private @Nullable String lenientFormat;
  private boolean columnar = true;

  public Repeatable(Dataset<?> dataset) {
    this(dataset.sparkSession(), withCaches(dataset));
  }

  private Repeatable(SparkSession spark, LogicalPlan plan) {
    this.spark = spark;
    if (plan.isStreaming()) {
      obstacles.add("a stream");
    }
    dependsOnPlanningTime = plan.containsPattern(TreePattern.CURRENT_LIKE());
    visit(plan, false);
  }

  private static LogicalPlan withCaches(Dataset<?> dataset) {
    return dataset.isStreaming() ? Plans.of(dataset) : Plans.current(dataset).withCachedData();
  }

  /** Judges one column of a dataset, whatever its other columns do. */
  public static Repeatable ofColumn(Dataset<?> dataset, Column column) {
    LogicalPlan plan = EliminateSubqueryAliases.apply(withCaches(dataset.select(column)));
    return new Repeatable(dataset.sparkSession(), ColumnPruning.apply(plan));
  }

  /** Returns whether an expression gives one value for a row, in any query. */
  public static boolean isStable(Expression expression) {
    return !expression.containsPattern(TreePattern.CURRENT_LIKE())
        && !expression.exists(node -> varies(node) || readsTheClock(node));
  }

  /** Says, after a subject, why the rows may differ between reads. Returns null if they cannot. */
  public @Nullable String whyUnsafe() {
    if (!obstacles.isEmpty()) {
      return reason(obstacles, "may differ between reads");
    }
    return lenientFormat == null
        ? null
        : "reads "
            + lenientFormat
            + ", where the columns that a query needs decide which records are malformed; cache it, or read it with mode FAILFAST, to use a filter";
  }

  /** Says why the dataset should not be read twice, whether that is unsafe or only slow. */
  public @Nullable String whyNotReread() {
    return obstacles.isEmpty() && !costlySteps.isEmpty()
        ? reason(costlySteps, "would run again for each read")
        : whyUnsafe();
  }

  /**
   * Computes a dataset once: into the checkpoint directory if there is one, or onto the executors.
   */
  public static <T> Dataset<T> stored(Dataset<T> dataset) {
    boolean reliable = dataset.sparkSession().sparkContext().getCheckpointDir().isDefined();
    return reliable ? dataset.checkpoint() : dataset.localCheckpoint();
  }

  /**
   * Returns whether the rows come straight from storage: in one order, and the first ones at once.
   */
  public boolean isStreamed() {
    return obstacles.isEmpty() && costlySteps.isEmpty() && !repartitions;
  }

  /** Returns whether the rows need no {@link #pin}, and one column costs far less than all. */
  public boolean isColumnar() {
    return isStreamed() && !dependsOnPlanningTime && columnar;
  }

  /**
   * Fixes what Spark decides anew for each query and a {@link Snapshot} cannot hold: the time, and
   * the version of a Delta table. Later reads also reuse the shuffles of the first.
   */
  public <T> Dataset<T> pin(Dataset<T> dataset) {
    return dependsOnPlanningTime || !costlySteps.isEmpty() ? Plans.planOnce(dataset) : dataset;
  }

  /** Fixes only the version of a Delta table, for a dataset that is read once. */
  public <T> Dataset<T> atOneVersion(Dataset<T> dataset) {
    return versioned ? Plans.planOnce(dataset) : dataset;
  }

  private static String reason(List<String> steps, String fault) {
    return "has " + steps.get(0) + ", which " + fault + "; checkpoint it to use a filter";
  }

  private void visit(LogicalPlan plan, boolean cached) {
    if (plan instanceof InMemoryRelation cache) {
      // A block that is lost is computed again, with all of its columns.
      visit(cache.cacheBuilder().logicalPlan(), true);
      return;
    }
    if (plan.children().isEmpty()) {
      columnar &=
          plan instanceof LogicalRelation scan
              && scan.relation() instanceof HadoopFsRelation files
              && files.fileFormat() instanceof DataSourceRegister format
              && Set.of("parquet", "orc").contains(format.shortName());
    }
    if (plan instanceof LogicalRelation scan && scan.relation() instanceof HadoopFsRelation files) {
      versioned |= !Snapshot.canHold(files.location());
      dependsOnPlanningTime |= versioned;
      if (!cached && parsesLeniently(files)) {
        lenientFormat = files.toString();
      }
    } else if (plan instanceof Repartition || plan instanceof RepartitionByExpression) {
      repartitions = true;
    } else if (plan instanceof Join || plan instanceof Sort || groupsRepeatably(plan)) {
      costlySteps.add(plan.nodeName());
    } else if (!ROW_BY_ROW.contains(plan.getClass()) && !isStored(plan)) {
      obstacles.add(plan.nodeName());
    }
    Seqs.list(plan.expressions()).forEach(this::visit);
    Seqs.list(plan.children()).forEach(child -> visit(child, cached));
  }

  private void visit(Expression expression) {
    Seqs.list(expression.children()).forEach(this::visit);
    dependsOnPlanningTime |= readsTheClock(expression);
    if (varies(expression)) {
      obstacles.add(expression.prettyName());
    }
  }

  private static boolean varies(Expression node) {
    // Spark takes a user's function to be deterministic unless told otherwise, and many are not.
    return !node.deterministic()
        || node instanceof UserDefinedExpression
        || node instanceof PlanExpression
        || (node instanceof AggregateFunction && !ignoresOrder(node));
  }

  private static boolean ignoresOrder(Expression aggregate) {
    DataType type = aggregate.dataType();
    return aggregate instanceof Count
        || ((aggregate instanceof Min || aggregate instanceof Max || aggregate instanceof Sum)
            && hasOneSpelling(type));
  }

  /** The optimizer turns a literal such as 'now' or 'today' into the time of each query. */
  private static boolean readsTheClock(Expression node) {
    return node instanceof Cast cast
        && cast.dataType() instanceof DatetimeType
        && cast.child().foldable()
        && !Seqs.list(cast.child().collectLeaves()).stream()
            .allMatch(leaf -> leaf.toString().matches("\\d.*"));
  }

  /** A group keeps whichever of its equal rows comes first, so those must be identical. */
  private static boolean groupsRepeatably(LogicalPlan plan) {
    boolean groups =
        plan instanceof Aggregate
            || plan instanceof Distinct
            || (plan instanceof Deduplicate dedup
                && Seqs.list(dedup.keys()).containsAll(Seqs.list(plan.output())));
    List<? extends Expression> keys =
        plan instanceof Aggregate aggregate
            ? Seqs.list(aggregate.groupingExpressions())
            : Seqs.list(plan.output());
    return groups && keys.stream().allMatch(key -> hasOneSpelling(key.dataType()));
  }

  /** Returns false where equal values can differ, as 0.0 and -0.0 or collated strings do. */
  private static boolean hasOneSpelling(DataType type) {
    return !type.existsRecursively(
        part ->
            part instanceof FloatType
                || part instanceof DoubleType
                || (part instanceof StringType text && !Shim.comparesBytes(text)));
  }

  /**
   * Returns whether a malformed record may be dropped or nulled in one query and not in another.
   */
  private boolean parsesLeniently(HadoopFsRelation files) {
    String format = files.toString();
    String mode =
        CaseInsensitiveMap$.MODULE$
            .apply(files.options())
            .get("mode")
            .getOrElse(() -> "PERMISSIVE");
    if (!Set.of("csv", "json", "xml").contains(format) || mode.equalsIgnoreCase("FAILFAST")) {
      return false;
    }
    // Any field of CSV is a valid string, so such a record is the same whichever fields are read.
    String corrupt = spark.conf().get("spark.sql.columnNameOfCorruptRecord");
    return !format.equals("csv")
        || !mode.equalsIgnoreCase("PERMISSIVE")
        || files.options().keys().exists("columnNameOfCorruptRecord"::equalsIgnoreCase)
        || Stream.of(files.dataSchema().fields())
            .anyMatch(
                field ->
                    !(field.dataType() instanceof StringType)
                        || field.name().equalsIgnoreCase(corrupt));
  }

  private static boolean isStored(LogicalPlan plan) {
    return (plan instanceof LogicalRDD scan && scan.rdd().isCheckpointed())
        || (plan instanceof LogicalRelation files && files.relation() instanceof Relation);
  }
}
