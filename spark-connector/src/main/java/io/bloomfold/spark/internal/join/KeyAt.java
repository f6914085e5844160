package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.input.StableExpressions;
import io.bloomfold.spark.internal.join.exec.CodeBreakExec;
import io.bloomfold.spark.internal.join.exec.KeyCheckExec;
import io.bloomfold.spark.internal.join.exec.LookaheadExec;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.physical.RoundRobinPartitioning;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.CartesianProductExec;
import org.apache.spark.sql.execution.joins.HashJoin;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.execution.python.EvalPythonExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;

/** A key at some place in a plan, as an expression of that operator's output. */
record KeyAt(PlanNode node, Expression key) {
  /** Operators that pass on their input's columns, and treat each row by itself. */
  private static final List<Class<?>> ROW_BY_ROW =
      List.of(
          AQEShuffleReadExec.class,
          BroadcastExchangeExec.class,
          ColumnarToRowExec.class,
          EvalPythonExec.class,
          FilterExec.class,
          GenerateExec.class,
          InputAdapter.class,
          CodeBreakExec.class,
          KeyCheckExec.class,
          LookaheadExec.class,
          SortExec.class,
          WholeStageCodegenExec.class);

  /**
   * Follows the key one operator down. Wherever it leads, the key has all the values that it has
   * here, and dropping the rows of one value there drops just the rows of that value here. The
   * branches of a union do so together. The second holds only if {@link #ignoresDroppedRows}.
   *
   * <p>For example, {@code k} goes below {@code GROUP BY k}: without the rows of 7, only the group
   * of 7 is gone. It does not go below {@code LIMIT 10}, where other rows would take their place.
   */
  List<KeyAt> below() {
    SparkPlan plan = node.plan;
    if (node.children.isEmpty()) {
      return List.of();
    } else if (plan instanceof ExchangeQueryStageExec || plan instanceof UnionExec) {
      return node.children.stream().flatMap(child -> at(child, byPosition(child))).toList();
    } else if (isJoin(plan)) {
      return belowJoin((BaseJoinExec) plan);
    }
    PlanNode child = node.children.get(0);
    if (plan instanceof ProjectExec project) {
      return at(child, inline(key, project.projectList())).toList();
    } else if (Plans.isAggregate(plan)) {
      BaseAggregateExec aggregate = (BaseAggregateExec) plan;
      Expression grouped = inline(key, aggregate.resultExpressions());
      List<Attribute> groups =
          Seqs.list(aggregate.groupingExpressions()).stream()
              .map(NamedExpression::toAttribute)
              .toList();
      return isConstantIn(grouped, groups)
          ? at(child, inline(grouped, aggregate.groupingExpressions())).toList()
          : List.of();
    }
    boolean passes =
        ROW_BY_ROW.stream().anyMatch(type -> type.isInstance(plan))
            // Dealing rows out in turn depends on which rows there are, and a retry must repeat it.
            || (plan instanceof ShuffleExchangeExec
                && !(plan.outputPartitioning() instanceof RoundRobinPartitioning))
            || (plan instanceof WindowExec window
                && isConstantIn(key, withAliases(window.partitionSpec())))
            || (plan instanceof WindowGroupLimitExec limit
                && isConstantIn(key, withAliases(limit.partitionSpec())));
    return passes ? at(child, key).toList() : List.of();
  }

  /**
   * Returns whether this operator treats a row alike, whichever other rows it has met. A counter or
   * {@code rand()} does not. Delta numbers a target's rows only to tell them apart.
   */
  boolean ignoresDroppedRows() {
    return node.plan
        .expressions()
        .forall(
            value ->
                value.deterministic()
                    || (value instanceof Alias column
                        && (column.child() instanceof InputFileName || isDeltaRowId(column))));
  }

  private boolean isDeltaRowId(Alias column) {
    return column.child() instanceof MonotonicallyIncreasingID
        && column.name().equals("_row_id_")
        && node.plan.collectLeaves().forall(ScanSources::isDeltaTarget);
  }

  /** Adds to a window's columns the other names that Spark's projection below it gives them. */
  private List<Expression> withAliases(scala.collection.Iterable<Expression> partitionSpec) {
    List<Expression> columns = Seqs.list(partitionSpec);
    SparkPlan input = node.children.get(0).plan;
    while (input instanceof SortExec
        || input instanceof ShuffleExchangeExec
        || input instanceof WindowGroupLimitExec) {
      input = input.children().head();
    }
    if (input instanceof ProjectExec project) {
      for (NamedExpression named : Seqs.list(project.projectList())) {
        if (named instanceof Alias alias
            && alias.child() instanceof Attribute
            && columns.stream().anyMatch(alias.child()::semanticEquals)) {
          columns.add(alias.toAttribute());
        }
      }
    }
    return columns;
  }

  /** Leaves out joins, such as as-of joins, in which one row's match depends on other rows. */
  static boolean isJoin(SparkPlan plan) {
    return plan instanceof SortMergeJoinExec
        || plan instanceof HashJoin
        || plan instanceof BroadcastNestedLoopJoinExec
        || plan instanceof CartesianProductExec;
  }

  /** Never enters a side that the join pads with nulls, where a dropped row would add a row. */
  private List<KeyAt> belowJoin(BaseJoinExec join) {
    JoinType type = join.joinType();
    PlanNode left = node.children.get(0);
    PlanNode right = node.children.get(1);
    if (JoinKeys.dropsLeft(type) && JoinKeys.dropsRight(type)) {
      return Stream.concat(
              at(left, swap(join.rightKeys(), join.leftKeys())),
              at(right, swap(join.leftKeys(), join.rightKeys())))
          .toList();
    } else if (JoinKeys.dropsRight(type)) {
      return at(left, key).toList();
    }
    return JoinKeys.dropsLeft(type) ? at(right, key).toList() : List.of();
  }

  /** Replaces one side's join keys by the other's, where being equal means being the same. */
  private Expression swap(
      scala.collection.Iterable<Expression> from, scala.collection.Iterable<Expression> to) {
    List<Expression> old = Seqs.list(from);
    List<Expression> same = Seqs.list(to);
    return replace(
        key,
        part ->
            IntStream.range(0, old.size())
                .filter(i -> old.get(i).semanticEquals(part))
                .mapToObj(same::get)
                .filter(other -> StableExpressions.hasBinaryEquality(other.dataType()))
                .filter(other -> other.dataType().sameType(part.dataType()))
                .filter(StableExpressions::isStable)
                .findFirst());
  }

  private Expression byPosition(PlanNode child) {
    List<ExprId> own = Seqs.list(node.plan.output()).stream().map(Attribute::exprId).toList();
    List<Attribute> theirs = Seqs.list(child.plan.output());
    return replace(
        key,
        part ->
            part instanceof Attribute column
                ? Optional.of(theirs.get(own.indexOf(column.exprId())))
                : Optional.empty());
  }

  /** Replaces only aliases of a column or its cast. Any other is not worth computing twice. */
  private static Expression inline(
      Expression key, scala.collection.Iterable<NamedExpression> columns) {
    return replace(
        key,
        part ->
            !(part instanceof Attribute column)
                ? Optional.empty()
                : Seqs.list(columns).stream()
                    .filter(named -> named.exprId().equals(column.exprId()))
                    .findFirst()
                    .map(named -> named instanceof Alias alias ? alias.child() : part)
                    .map(
                        value ->
                            isCheap(value)
                                ? value
                                : column.withExprId(NamedExpression.newExprId())));
  }

  private static boolean isCheap(Expression value) {
    return value instanceof Attribute || (value instanceof Cast cast && isCheap(cast.child()));
  }

  /** Returns whether a key has one value in all rows that agree in some columns. */
  private static boolean isConstantIn(Expression key, List<? extends Expression> groups) {
    return Seqs.list(key.references()).stream()
        .allMatch(
            column ->
                StableExpressions.hasBinaryEquality(column.dataType())
                    && groups.stream().anyMatch(column::semanticEquals));
  }

  /** Returns the key at a child, if that has all of its columns. */
  private static Stream<KeyAt> at(PlanNode child, Expression key) {
    return key.references().nonEmpty() && key.references().subsetOf(child.plan.outputSet())
        ? Stream.of(new KeyAt(child, key))
        : Stream.empty();
  }

  private static Expression replace(
      Expression whole, Function<Expression, Optional<Expression>> replacement) {
    return replacement
        .apply(whole)
        .orElseGet(() -> whole.mapChildren(part -> replace(part, replacement)));
  }
}
