package io.bloomfold.spark.internal.plan;

import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression$;
import org.apache.spark.sql.catalyst.optimizer.EliminateResolvedHint$;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.logical.Deduplicate;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinStrategyHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.ResolvedHint;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedHint;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import scala.Option;
import scala.runtime.BoxedUnit;

/**
 * Marks a dedup or a join whose user has asked for a filter. The plan stays Spark's own, so its
 * optimizer prunes and pushes down as it always does, and a mark that nothing acts on changes no
 * row. A dedup is marked by one more key, which is a constant column, an anti join by a hint, and a
 * query with joins by tags. A hint on an inner join would keep Spark from reordering it.
 */
public final class Hint {
  /** The name of the hint, in any letter case. */
  public static final String NAME = "bloomfold";

  private static final String WANTS_FILTER = "bloomfold.filter";

  private static final TreeNodeTag<Boolean> HINTED = new TreeNodeTag<>("bloomfold.hinted");

  /** A hint that Spark carries to a join's planning, where it picks none of Spark's strategies. */
  public static class JoinMark extends JoinStrategyHint implements Serializable {
    private static final long serialVersionUID = 1;
    static final JoinMark ONLY = new JoinMark();

    @Override
    public String displayName() {
      return NAME;
    }

    @Override
    public scala.collection.immutable.Set<String> hintAliases() {
      return Seqs.<String>of(List.of()).toSet();
    }
  }

  private Hint() {}

  /** Returns what the hint stands for. */
  public static LogicalPlan resolve(UnresolvedHint hint) {
    if (hint.parameters().nonEmpty()) {
      throw new IllegalArgumentException(
          "the hint BLOOMFOLD takes no argument, but got %s; for no filter, use NO_BLOOMFOLD"
              .formatted(hint.parameters().mkString(", ")));
    }
    return Fallback.attempt("marking the query", () -> mark(hint.child()), hint.child());
  }

  /** Marks the topmost dedup of an analyzed plan or, if a join comes first, the query. */
  public static LogicalPlan mark(LogicalPlan plan) {
    if (plan.isStreaming()) {
      return plan;
    }
    LogicalPlan marked = mark(plan, true);
    return marked.equals(plan) ? markQuery(plan) : marked;
  }

  /** Marks the topmost dedup as one to leave to Spark. */
  public static LogicalPlan markPlain(LogicalPlan plan) {
    return mark(plan, false);
  }

  public static boolean isMark(Expression key) {
    return key instanceof Attribute column && column.metadata().contains(WANTS_FILTER);
  }

  public static boolean wantsFilter(Expression mark) {
    return ((Attribute) mark).metadata().getBoolean(WANTS_FILTER);
  }

  static LogicalPlan markQuery(LogicalPlan plan) {
    return tagged(plan, HINTED);
  }

  /**
   * Returns a copy in which each node has a tag. The optimizer ignores tags, and hands them on from
   * a node to the one that replaces it, so some reach the planner.
   */
  static LogicalPlan tagged(LogicalPlan plan, TreeNodeTag<Boolean> tag) {
    LogicalPlan copy = plan.clone();
    copy.foreach(
        node -> {
          node.setTagValue(tag, true);
          return BoxedUnit.UNIT;
        });
    return copy;
  }

  public static boolean isHintedQuery(LogicalPlan plan) {
    return plan.exists(node -> node.getTagValue(HINTED).isDefined());
  }

  public static boolean isHintedJoin(LogicalPlan plan) {
    return plan instanceof Join join
        && join.hint().leftHint().exists(hint -> hint.strategy().contains(JoinMark.ONLY));
  }

  private static LogicalPlan mark(LogicalPlan plan, boolean wantsFilter) {
    if (plan instanceof Join join
        && join.joinType() instanceof LeftAnti$
        && !isOn(join.left())
        && !isOn(join.right())) {
      LogicalPlan left = new ResolvedHint(join.left(), new HintInfo(Option.apply(JoinMark.ONLY)));
      return markQuery(join.withNewChildren(Seqs.of(List.of(left, join.right()))));
    } else if (plan.children().size() != 1
        || ColumnarEngine.of(SparkSession.active()) != ColumnarEngine.NONE) {
      // A columnar plug-in would leave all operators above a mark to the JVM.
      return plan;
    }
    LogicalPlan input = plan.children().head();
    Metadata metadata = new MetadataBuilder().putBoolean(WANTS_FILTER, wantsFilter).build();
    NamedExpression mark =
        Plans.alias(
            new Label(wantsFilter ? "bloomfold" : "plain"),
            "mark",
            NamedExpression$.MODULE$.newExprId(),
            Option.apply(metadata));
    LogicalPlan wider = new Project(Hint.<NamedExpression>with(input.output(), mark), input);
    LogicalPlan marked;
    if (plan instanceof Deduplicate dedup) {
      marked =
          Plans.copy(plan, Map.of("keys", with(dedup.keys(), mark.toAttribute()), "child", wider));
    } else if (plan instanceof Distinct) {
      marked = new Distinct(wider);
    } else if (plan instanceof Window window && Plans.numbersRows(window)) {
      marked =
          Plans.copy(
              plan,
              Map.of(
                  "partitionSpec",
                  with(window.partitionSpec(), mark.toAttribute()),
                  "child",
                  wider));
    } else {
      return plan.withNewChildren(Seqs.of(List.of(mark(input, wantsFilter))));
    }
    return new Project(Seqs.of(Seqs.list(plan.output())), marked);
  }

  /** Returns whether a side of a join has a hint. It takes only one, and the user's comes first. */
  public static boolean isOn(LogicalPlan side) {
    return EliminateResolvedHint$.MODULE$.extractHintsFromPlan(side)._2().nonEmpty();
  }

  private static <T> scala.collection.immutable.List<T> with(
      scala.collection.Iterable<? extends T> some, T last) {
    List<T> all = new ArrayList<>(Seqs.list(some));
    all.add(last);
    return Seqs.of(all);
  }
}
