package io.bloomfold.spark.internal.dedup.plan;

import static java.util.Objects.requireNonNull;

import io.bloomfold.spark.internal.join.JoinKeys;
import io.bloomfold.spark.internal.plan.Hint;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.optimizer.NormalizeFloatingNumbers$;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;
import org.apache.spark.sql.execution.PlanLater;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkPlanner;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/**
 * What an optimized aggregate, window or anti join does, if that is to keep one row of each key, to
 * drop the keys of a history, or both.
 *
 * @param order decides which of a key's rows stays
 * @param results the node's columns, as expressions of a row that stays
 * @param marks the user's requests, each for a filter or for none
 */
record DedupNode(
    LogicalPlan rows,
    List<Expression> key,
    List<SortOrder> order,
    boolean dropsRepeats,
    Optional<History> history,
    List<NamedExpression> results,
    List<Boolean> marks) {
  /** The right side of an anti join, and its keys in the order of the node's. */
  record History(LogicalPlan rows, List<Expression> key) {}

  private static final Literal ONE = new Literal(1, DataTypes.IntegerType);

  static Optional<DedupNode> of(LogicalPlan plan) {
    if (plan instanceof Join join) {
      return antiJoin(join)
          .map(
              anti ->
                  nothingButADedup(join.left())
                      .flatMap(dedup -> dedup.with(anti, dedup.rows))
                      .orElse(anti));
    }
    return dedup(plan).map(dedup -> dedup.withJoinBelow().orElse(dedup));
  }

  /** Returns whether a condition keeps only the first row of each of a window's partitions. */
  static boolean keepsFirst(Expression condition, Window window) {
    Attribute number = window.windowExpressions().head().toAttribute();
    return condition.semanticEquals(new EqualTo(number, ONE))
        || condition.semanticEquals(new LessThanOrEqual(number, ONE));
  }

  /** Replaces parts of some columns' values. Each stays the column that it was. */
  static List<NamedExpression> replace(
      scala.collection.Iterable<? extends NamedExpression> columns,
      UnaryOperator<Expression> change) {
    List<NamedExpression> changed = new ArrayList<>();
    for (NamedExpression column : Seqs.list(columns)) {
      Expression value = replace((Expression) column, change);
      changed.add(
          value instanceof NamedExpression named && named.exprId().equals(column.exprId())
              ? named
              : Plans.alias(
                  value, column.name(), column.exprId(), Option.apply(column.metadata())));
    }
    return changed;
  }

  private static Expression replace(Expression value, UnaryOperator<Expression> change) {
    Expression changed = change.apply(value);
    return changed.equals(value) ? value.mapChildren(part -> replace(part, change)) : changed;
  }

  static Expression withoutMark(Expression value) {
    return Hint.isMark(value) ? Literal.TrueLiteral() : value;
  }

  boolean isAskedFor() {
    return marks.contains(true);
  }

  private static Optional<DedupNode> dedup(LogicalPlan plan) {
    if (plan instanceof Aggregate aggregate) {
      return ofAggregate(aggregate).filter(dedup -> isPlain(planner().Aggregation(), aggregate));
    } else if (plan instanceof Filter filter
        && filter.child() instanceof Window window
        && Plans.numbersRows(window)
        && Plans.conjuncts(filter.condition()).stream().anyMatch(part -> keepsFirst(part, window))
        && isPlain(planner().Window(), window)) {
      Attribute number = window.windowExpressions().head().toAttribute();
      return dedup(
          window.child() instanceof WindowGroupLimit limit
                  && limit.partitionSpec().equals(window.partitionSpec())
                  && limit.orderSpec().equals(window.orderSpec())
              ? limit.child()
              : window.child(),
          Seqs.list(window.partitionSpec()),
          Seqs.list(window.orderSpec()),
          replace(window.output(), part -> part.semanticEquals(number) ? ONE : withoutMark(part)));
    }
    return Optional.empty();
  }

  /**
   * Returns whether Spark would plan a node with its plain operators alone. A grouping by {@code
   * session_window} looks like any other here, and only its plan shows that it merges groups.
   */
  private static boolean isPlain(SparkStrategy strategy, LogicalPlan node) {
    List<SparkPlan> plans = Seqs.list(strategy.apply(node));
    return !plans.isEmpty()
        && !plans.get(0).exists(step -> !(Plans.groups(step) || step instanceof PlanLater));
  }

  private static SparkPlanner planner() {
    return Shim.engine(SparkSession.active()).sessionState().planner();
  }

  private static Optional<DedupNode> dedup(
      LogicalPlan rows,
      List<Expression> marked,
      List<SortOrder> order,
      List<NamedExpression> results) {
    List<Expression> key = marked.stream().filter(part -> !Hint.isMark(part)).toList();
    List<Boolean> marks = marked.stream().filter(Hint::isMark).map(Hint::wantsFilter).toList();
    return key.isEmpty()
        ? Optional.empty()
        : Optional.of(new DedupNode(rows, key, order, true, Optional.empty(), results, marks));
  }

  /** Spark turns a dedup into an aggregate that takes the first value of each other column. */
  private static Optional<DedupNode> ofAggregate(Aggregate aggregate) {
    List<Expression> groups = Seqs.list(aggregate.groupingExpressions());
    List<NamedExpression> results =
        replace(
            aggregate.aggregateExpressions(),
            part ->
                part instanceof AggregateExpression call
                    ? firstValue(call)
                    : normalized(part, groups));
    boolean onlyFirsts =
        results.stream()
            .noneMatch(
                column -> ((Expression) column).exists(AggregateExpression.class::isInstance));
    return onlyFirsts && groups.stream().allMatch(Attribute.class::isInstance)
        ? dedup(
            aggregate.child(),
            groups.stream().map(NormalizeFloatingNumbers$.MODULE$::normalize).toList(),
            List.of(),
            results)
        : Optional.empty();
  }

  private static Expression firstValue(AggregateExpression call) {
    return call.aggregateFunction() instanceof First first
            && !first.ignoreNulls()
            && call.filter().isEmpty()
        ? first.child()
        : call;
  }

  /** An aggregate gives a key of -0.0 as 0.0. */
  private static Expression normalized(Expression part, List<Expression> groups) {
    return !Hint.isMark(part) && groups.stream().anyMatch(part::semanticEquals)
        ? NormalizeFloatingNumbers$.MODULE$.normalize(part)
        : withoutMark(part);
  }

  private static Optional<DedupNode> antiJoin(LogicalPlan plan) {
    if (!(plan instanceof Join join) || !(join.joinType() instanceof LeftAnti$)) {
      return Optional.empty();
    }
    boolean hinted = Hint.isHintedJoin(join);
    boolean decided =
        (!hinted && !join.hint().equals(JoinHint.NONE()))
            || (join.right() instanceof LogicalQueryStage stage
                && stage.physicalPlan() instanceof BroadcastQueryStageExec);
    return JoinKeys.ifNothingElse(join)
        .filter(keys -> !decided)
        .map(
            keys ->
                new DedupNode(
                    join.left(),
                    keys.left(),
                    List.of(),
                    false,
                    Optional.of(new History(join.right(), keys.right())),
                    List.copyOf(Seqs.list(join.output())),
                    hinted ? List.of(true) : List.of()));
  }

  /** Takes a dedup with no further condition, perhaps below a choice of its columns. */
  private static Optional<DedupNode> nothingButADedup(LogicalPlan plan) {
    if (plan instanceof Project project
        && project.projectList().forall(Attribute.class::isInstance)) {
      return nothingButADedup(project.child())
          .map(dedup -> dedup.giving(Seqs.list(project.output())));
    }
    return plan instanceof Filter filter && filter.condition() instanceof And
        ? Optional.empty()
        : dedup(plan);
  }

  private DedupNode giving(List<Attribute> columns) {
    Map<ExprId, NamedExpression> byId = new HashMap<>();
    results.forEach(column -> byId.put(column.exprId(), column));
    List<NamedExpression> chosen =
        columns.stream().map(column -> requireNonNull(byId.get(column.exprId()))).toList();
    return new DedupNode(rows, key, order, dropsRepeats, history, chosen, marks);
  }

  /** The optimizer may move an anti join below a dedup, and below the projections under that. */
  private Optional<DedupNode> withJoinBelow() {
    if (!(rows instanceof Project project
        && project.expressions().forall(Expression::deterministic))) {
      return antiJoin(rows).flatMap(anti -> with(anti, anti.rows));
    }
    Map<ExprId, Expression> values = new HashMap<>();
    for (NamedExpression column : Seqs.list(project.projectList())) {
      values.put(
          column.exprId(), column instanceof Alias alias ? alias.child() : (Expression) column);
    }
    UnaryOperator<Expression> inline =
        part ->
            part instanceof Attribute column ? values.getOrDefault(column.exprId(), part) : part;
    // An ordering that is computed might fail on a row that the join drops.
    if (!order.stream().allMatch(term -> inline.apply(term.child()) instanceof Attribute)) {
      return Optional.empty();
    }
    return new DedupNode(
            project.child(),
            key.stream().map(part -> replace(part, inline)).toList(),
            order.stream().map(term -> (SortOrder) replace(term, inline)).toList(),
            dropsRepeats,
            history,
            replace(Seqs.<NamedExpression>of(results), inline),
            marks)
        .withJoinBelow();
  }

  /** Merges a dedup with an anti join on the same key. It makes no difference which comes first. */
  private Optional<DedupNode> with(DedupNode anti, LogicalPlan batch) {
    History known = anti.history.orElseThrow();
    List<Expression> joined = anti.key.stream().map(Expression::canonicalized).toList();
    List<Integer> places = key.stream().map(part -> joined.indexOf(part.canonicalized())).toList();
    if (places.contains(-1) || Set.copyOf(places).size() != joined.size()) {
      return Optional.empty();
    }
    History reordered = new History(known.rows, places.stream().map(known.key::get).toList());
    List<Boolean> both = Stream.concat(marks.stream(), anti.marks.stream()).toList();
    return Optional.of(
        new DedupNode(batch, key, order, true, Optional.of(reordered), results, both));
  }
}
