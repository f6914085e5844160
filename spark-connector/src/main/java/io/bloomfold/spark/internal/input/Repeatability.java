package io.bloomfold.spark.internal.input;

import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import io.bloomfold.spark.sources.RepeatableRelation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.EliminateSubqueryAliases;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.ColumnPruning;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationDef;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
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
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap$;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import org.apache.spark.sql.execution.datasources.v2.TextBasedFileScan;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a dataset gives the same rows each time it is read. A filter built from one read
 * and applied to another would lose rows otherwise. Only what is known to repeat is accepted.
 */
public final class Repeatability {

  /** Steps whose rows depend on nothing but their input's rows. */
  private static final Set<Class<? extends LogicalPlan>> ROW_BY_ROW =
      Set.of(
          CTERelationDef.class,
          CTERelationRef.class,
          Filter.class,
          Generate.class,
          LocalRelation.class,
          OneRowRelation.class,
          Project.class,
          Range.class,
          ResolvedHint.class,
          SubqueryAlias.class,
          Union.class,
          View.class,
          WithCTE.class);

  /** Steps that may give other rows when they run again. */
  private final List<String> obstacles = new ArrayList<>();

  /** Steps that give the same rows again, but at the cost of a shuffle. */
  private final List<String> costlySteps = new ArrayList<>();

  private final SparkSession spark;
  private boolean dependsOnPlanningTime;
  private boolean versioned;
  private boolean repartitions;
  private @Nullable String lenientFormat;
  private boolean columnar = true;
  private boolean slowToRead;

  /** Whether every read runs the same physical plan, with its files, columns and subqueries. */
  private final boolean onePlan;

  public Repeatability(Dataset<?> dataset) {
    this(dataset.sparkSession(), withCaches(dataset), false);
  }

  private Repeatability(SparkSession spark, LogicalPlan plan, boolean onePlan) {
    this.spark = spark;
    this.onePlan = onePlan;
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
  public static Repeatability ofColumn(Dataset<?> dataset, Column column) {
    LogicalPlan plan = EliminateSubqueryAliases.apply(withCaches(dataset.select(column)));
    return new Repeatability(dataset.sparkSession(), ColumnPruning.apply(plan), false);
  }

  /** Judges an optimized plan that is turned into one RDD, which is then read twice. */
  public static Repeatability ofOnePlan(SparkSession spark, LogicalPlan plan) {
    return new Repeatability(spark, plan, true);
  }

  /** Says why the rows may differ between reads, as the rest of a sentence about them; or null. */
  public @Nullable String whyUnsafe() {
    if (!obstacles.isEmpty()) {
      return reason(obstacles, "may differ between reads");
    }
    return lenientFormat == null
        ? null
        : "reads "
            + lenientFormat
            + ", where the columns that a query needs decide which records are malformed; cache it,"
            + " or read it with mode FAILFAST, to use a filter";
  }

  /** Says why the dataset should not be read twice, whether that is unsafe or only slow. */
  public @Nullable String whyNotReread() {
    return obstacles.isEmpty() && !costlySteps.isEmpty()
        ? reason(costlySteps, "would run again for each read")
        : whyUnsafe();
  }

  /** Returns whether the rows come straight from storage, with no shuffle, and so in one order. */
  public boolean isPlainScan() {
    return obstacles.isEmpty() && costlySteps.isEmpty() && !repartitions;
  }

  /** Returns whether the rows are parsed from files that do not store columns apart. */
  public boolean isSlowToRead() {
    return slowToRead;
  }

  /** Returns whether the rows need no {@link #pin}, and one column costs far less than all. */
  public boolean isColumnar() {
    return isPlainScan() && (onePlan || !dependsOnPlanningTime) && columnar;
  }

  /**
   * Fixes what Spark decides anew for each query and a {@link Snapshot} cannot hold: the time, and
   * the version of some tables. Later reads also reuse the shuffles of the first.
   */
  public <T> Dataset<T> pin(Dataset<T> dataset) {
    return dependsOnPlanningTime || !costlySteps.isEmpty() ? Plans.planOnce(dataset) : dataset;
  }

  /** Fixes only the tables' versions, for a dataset that is read once. */
  public <T> Dataset<T> atOneVersion(Dataset<T> dataset) {
    return versioned ? Plans.planOnce(dataset) : dataset;
  }

  private static String reason(List<String> steps, String fault) {
    return "has " + steps.get(0) + ", which " + fault + "; checkpoint it to use a filter";
  }

  private void visit(LogicalPlan plan, boolean cached) {
    if (plan instanceof InMemoryRelation cache) {
      // A block that is lost is computed again, with all of its columns.
      visit(Shim.source(cache), true);
      return;
    } else if (plan instanceof LogicalQueryStage stage) {
      repartitions |= stage.physicalPlan().exists(ExchangeQueryStageExec.class::isInstance);
      visit(stage.logicalPlan(), cached);
      return;
    }
    if (plan.children().isEmpty() && !(plan instanceof CTERelationRef)) {
      columnar &= isColumnarFile(plan);
      slowToRead |=
          !cached
              && !isColumnarFile(plan)
              && (plan instanceof LogicalRelation
                  || plan instanceof HiveTableRelation
                  || (plan instanceof DataSourceV2ScanRelation v2
                      && v2.scan() instanceof TextBasedFileScan));
    }
    if (plan instanceof LogicalRelation scan && scan.relation() instanceof HadoopFsRelation files) {
      versioned |= !Snapshot.isHeld(files.location());
      dependsOnPlanningTime |= versioned;
      if (!cached && !onePlan && parsesLeniently(files)) {
        lenientFormat = files.toString();
      }
    } else if (plan instanceof DataSourceV2Relation scan && Snapshot.hasVersions(scan)) {
      versioned |= !Snapshot.canHold(scan);
      dependsOnPlanningTime |= versioned;
    } else if (plan instanceof Repartition || plan instanceof RepartitionByExpression) {
      repartitions = true;
    } else if (plan instanceof Join || plan instanceof Sort || groupsRepeatably(plan)) {
      repartitions = true;
      if (!onePlan || !(cached || broadcastsASide(plan))) {
        costlySteps.add(plan.nodeName());
      }
    } else if (!ROW_BY_ROW.contains(plan.getClass())
        && !isStored(plan)
        && !(onePlan && isListedOnce(plan))) {
      obstacles.add(plan.nodeName());
    }
    Seqs.list(plan.expressions()).forEach(this::visit);
    Seqs.list(plan.children()).forEach(child -> visit(child, cached));
  }

  private void visit(Expression expression) {
    Seqs.list(expression.children()).forEach(this::visit);
    dependsOnPlanningTime |= StableExpressions.readsTheClock(expression);
    if (onePlan
        ? StableExpressions.variesInOnePlan(expression)
        : StableExpressions.varies(expression)) {
      obstacles.add(expression.prettyName());
    }
  }

  /** A group takes its key from whichever row comes first, so equal keys must be identical. */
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
    return groups
        && keys.stream().allMatch(key -> StableExpressions.hasOneSpelling(key.dataType()));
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

  private static boolean isColumnarFile(LogicalPlan plan) {
    return plan instanceof LogicalRelation scan
        && scan.relation() instanceof HadoopFsRelation files
        && files.fileFormat() instanceof DataSourceRegister format
        && Set.of("parquet", "orc").contains(format.shortName());
  }

  private static boolean broadcastsASide(LogicalPlan plan) {
    return plan instanceof Join && plan.children().exists(Plans::isBroadcastable);
  }

  /** Returns whether a table's RDD names the files that it reads. */
  private static boolean isListedOnce(LogicalPlan plan) {
    LogicalPlan table = plan instanceof DataSourceV2ScanRelation scan ? scan.relation() : plan;
    return (table instanceof DataSourceV2Relation v2
            && (v2.table() instanceof FileTable || Snapshot.hasVersions(v2)))
        || (table instanceof HiveTableRelation hive
            && !hive.tableMeta().properties().contains("storage_handler"));
  }

  private static boolean isStored(LogicalPlan plan) {
    return (plan instanceof LogicalRDD scan && scan.rdd().isCheckpointed())
        || (plan instanceof LogicalRelation files
            && files.relation() instanceof RepeatableRelation);
  }
}
