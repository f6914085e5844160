package io.bloomfold.spark.internal.input;

import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.sources.RepeatableRelation;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.AppendColumns;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.CollectMetrics;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.FlatMapGroupsInPandas;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapInPandas;
import org.apache.spark.sql.catalyst.plans.logical.ObjectConsumer;
import org.apache.spark.sql.catalyst.plans.logical.ObjectProducer;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.TypedFilter;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.FileScan;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;

/**
 * Decides whether some columns of an optimized plan have the same values when its tasks run again.
 * Spark runs them again after a failure, and Bloomfold for a second pass. Only the steps that are
 * listed here count as repeatable.
 *
 * <p>For example, {@code dropDuplicates("url")} gives the same URLs each time, but may keep another
 * row of each. So it repeats in {@code url}, and not in its other columns.
 */
public final class Repeatability {
  /** Steps whose rows follow from their expressions and their inputs' rows, in any order. */
  private static final List<Class<?>> RELATIONAL =
      List.of(
          Expand.class,
          Filter.class,
          Generate.class,
          Join.class,
          Sort.class,
          Window.class,
          WindowGroupLimit.class);

  /** Steps that run a user's code, or report to it. */
  private static final List<Class<?>> USER_CODE =
      List.of(
          AppendColumns.class,
          BaseEvalPython.class,
          CollectMetrics.class,
          FlatMapGroupsInPandas.class,
          MapInPandas.class,
          ObjectConsumer.class,
          ObjectProducer.class,
          TypedFilter.class);

  private Rerun rerun = Rerun.SAME;
  private String cause = "";

  private Repeatability() {}

  /** Judges all columns. */
  public static Repeatability of(LogicalPlan plan) {
    return of(plan, plan.outputSet());
  }

  public static Repeatability of(LogicalPlan plan, AttributeSet columns) {
    Repeatability judged = new Repeatability();
    judged.visit(plan, columns);
    return judged;
  }

  /** Judges the logical plan that an operator stands for. */
  public static Repeatability of(SparkPlan plan, AttributeSet columns) {
    Repeatability judged = new Repeatability();
    judged.visit(plan, columns);
    return judged;
  }

  public Rerun rerun() {
    return rerun;
  }

  /** Names a step or a function that keeps the columns from being the same. */
  public Optional<String> cause() {
    return rerun == Rerun.SAME ? Optional.empty() : Optional.of(cause);
  }

  private void note(Rerun found, String name) {
    if (found.compareTo(rerun) > 0) {
      rerun = found;
      cause = name;
    }
  }

  /** A partial aggregate has columns that its logical node lacks, and stands for all of those. */
  private void visit(SparkPlan plan, AttributeSet needed) {
    if (plan instanceof QueryStageExec stage
        && stage.logicalLink().isEmpty()
        && stage.plan() instanceof ReusedExchangeExec reused) {
      visit(reused.child(), byPosition(plan, needed, reused.child().output()));
      return;
    }
    Plans.logical(plan)
        .ifPresentOrElse(
            step -> visit(step, needed.subsetOf(step.outputSet()) ? needed : step.outputSet()),
            () -> note(Rerun.OTHER, plan.nodeName()));
  }

  private void visit(LogicalPlan plan, AttributeSet needed) {
    if (plan instanceof LogicalQueryStage stage) {
      // The driver keeps a broadcast's rows.
      if (!(stage.physicalPlan() instanceof BroadcastQueryStageExec)) {
        visit(stage.logicalPlan(), needed);
      }
    } else if (plan instanceof InMemoryRelation cache) {
      visit(cache.cachedPlan(), byPosition(plan, needed, cache.cachedPlan().output()));
    } else if (plan instanceof Union) {
      Seqs.list(plan.children())
          .forEach(branch -> visit(branch, byPosition(plan, needed, branch.output())));
    } else if (plan instanceof Project project) {
      visitInputs(plan, chosen(project.projectList(), needed));
    } else if (plan instanceof Aggregate aggregate) {
      List<Expression> groups = Seqs.list(aggregate.groupingExpressions());
      // A group takes its key from whichever row comes first.
      note(haveBinaryEquality(groups) ? Rerun.SAME : Rerun.UNPROVED, plan.nodeName());
      groups.addAll(chosen(aggregate.aggregateExpressions(), needed));
      visitInputs(plan, groups);
    } else if (plan.children().isEmpty()) {
      note(namesItsRows(plan) ? Rerun.SAME : Rerun.UNPROVED, plan.nodeName());
    } else {
      visitInputs(plan, onlyCounted(plan, needed).orElseGet(() -> used(plan, needed)));
    }
  }

  /** Returns what the needed columns of any other step depend on. */
  private List<Expression> used(LogicalPlan plan, AttributeSet needed) {
    List<Expression> used = Seqs.list(plan.expressions());
    used.addAll(Seqs.list(isAnyOf(RELATIONAL, plan) ? needed.toSeq() : plan.inputSet().toSeq()));
    if (isAnyOf(USER_CODE, plan)) {
      note(Rerun.UNPROVED, plan.nodeName());
    } else if (!isAnyOf(RELATIONAL, plan)
        && !(plan instanceof RepartitionOperation || plan instanceof RebalancePartitions)) {
      note(Rerun.OTHER, plan.nodeName());
    }
    return used;
  }

  /**
   * Returns a window's partitioning, if nothing but that and the rows' numbers is needed. Whichever
   * way ties fall, a key with three rows gets the numbers 1, 2 and 3.
   */
  private static Optional<List<Expression>> onlyCounted(LogicalPlan plan, AttributeSet needed) {
    List<Expression> key;
    if (plan instanceof Window window && Plans.numbersRows(window)) {
      key = Seqs.list(window.partitionSpec());
    } else if (plan instanceof WindowGroupLimit limit
        && limit.rankLikeFunction() instanceof RowNumber) {
      key = Seqs.list(limit.partitionSpec());
    } else {
      return Optional.empty();
    }
    boolean onlyKeys =
        needed
            .intersect(plan.inputSet())
            .forall(column -> key.stream().anyMatch(column::semanticEquals));
    return onlyKeys && haveBinaryEquality(key) ? Optional.of(key) : Optional.empty();
  }

  private void visitInputs(LogicalPlan plan, List<Expression> used) {
    used.forEach(this::visit);
    AttributeSet columns = AttributeSet.apply(Seqs.of(used));
    Seqs.list(plan.children()).forEach(input -> visit(input, columns.intersect(input.outputSet())));
  }

  private void visit(Expression value) {
    Seqs.list(value.children()).forEach(this::visit);
    note(StableExpressions.rerun(value), value.prettyName());
  }

  private static List<Expression> chosen(
      scala.collection.Iterable<NamedExpression> columns, AttributeSet needed) {
    return Seqs.list(columns).stream()
        .filter(needed::contains)
        .map(Expression.class::cast)
        .toList();
  }

  private static AttributeSet byPosition(
      QueryPlan<?> plan, AttributeSet needed, scala.collection.Iterable<Attribute> input) {
    List<Attribute> own = Seqs.list(plan.output());
    List<Attribute> theirs = Seqs.list(input);
    return AttributeSet.apply(
        Seqs.of(
            IntStream.range(0, own.size())
                .filter(at -> needed.contains(own.get(at)))
                .<Expression>mapToObj(theirs::get)
                .toList()));
  }

  private static boolean haveBinaryEquality(List<Expression> key) {
    return key.stream().allMatch(part -> StableExpressions.hasBinaryEquality(part.dataType()));
  }

  private static boolean isAnyOf(List<Class<?>> types, LogicalPlan plan) {
    return types.stream().anyMatch(type -> type.isInstance(plan));
  }

  /** Returns whether the RDD of a leaf holds its rows, or the list of its files. */
  private static boolean namesItsRows(LogicalPlan leaf) {
    if (leaf instanceof LogicalRelation scan) {
      return scan.relation() instanceof HadoopFsRelation
          || scan.relation() instanceof RepeatableRelation;
    } else if (leaf instanceof DataSourceV2ScanRelation scan) {
      return scan.scan() instanceof FileScan
          || scan.scan().getClass().getName().startsWith("org.apache.iceberg.");
    } else if (leaf instanceof HiveTableRelation hive) {
      return !hive.tableMeta().properties().contains("storage_handler");
    }
    return leaf instanceof LocalRelation
        || leaf instanceof OneRowRelation
        || leaf instanceof Range
        || (leaf instanceof LogicalRDD scan && scan.rdd().isCheckpointed());
  }
}
