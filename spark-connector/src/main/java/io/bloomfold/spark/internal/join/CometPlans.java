package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.join.exec.Marker;
import io.bloomfold.spark.internal.join.exec.NativeProbe;
import io.bloomfold.spark.internal.join.exec.SourceExec;
import io.bloomfold.spark.internal.join.exec.WaitExec;
import io.bloomfold.spark.internal.shim.Foreign;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.RowToColumnarExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;

/**
 * Lets the rule work beside DataFusion Comet, whose rule runs after it and converts operators from
 * the leaves up, until it meets one that it does not know. So the rule reads Comet's operators as
 * the ones that they replaced, and Comet never sees an operator of ours while it converts.
 */
final class CometPlans {
  private static final String OPERATORS = "org.apache.spark.sql.comet.";

  /** These only turn rows into batches, or back. */
  private static final Set<String> TRANSITIONS =
      Set.of("CometColumnarToRowExec", "CometNativeColumnarToRowExec", "CometSparkToColumnarExec");

  /** The markers around one exchange. */
  private record Marks(Optional<SparkPlan> above, Optional<SparkPlan> below) {}

  private CometPlans() {}

  /** Returns Comet's rule, if it runs after ours. */
  static Optional<Rule<SparkPlan>> ruleAfter(Rule<SparkPlan> ours, SparkSession spark) {
    return Seqs.list(Shim.engine(spark).sessionState().adaptiveRulesHolder().queryStagePrepRules())
        .stream()
        .dropWhile(rule -> !ours.getClass().isInstance(rule))
        .filter(rule -> rule.getClass().getName().equals("org.apache.comet.rules.CometRule"))
        .findFirst();
  }

  static boolean isNative(SparkPlan plan) {
    return plan.getClass().getName().startsWith(OPERATORS);
  }

  /** Returns the operator that one stands for. Any that is not known stands for itself. */
  static SparkPlan original(SparkPlan plan) {
    SparkPlan original = plan;
    if (plan instanceof RowToColumnarExec
        || (isNative(plan) && TRANSITIONS.contains(plan.getClass().getSimpleName()))) {
      original = new InputAdapter(plan.children().head());
    } else if (isNative(plan)
        && MethodUtils.getAccessibleMethod(plan.getClass(), "originalPlan") != null
        && new Foreign(plan).call("originalPlan") instanceof SparkPlan replaced
        && replaced.children().size() == plan.children().size()) {
      original = replaced;
    }
    return NativeProbe.replacedBy(original).orElse(original);
  }

  /**
   * Has Comet convert a plan without its markers, and then puts those back. Each is next to an
   * exchange or at the root, and Comet keeps every exchange.
   */
  static SparkPlan convert(SparkPlan marked, Rule<SparkPlan> comet) {
    Deque<Marks> marks = new ArrayDeque<>();
    collect(marked, Optional.empty(), marks);
    SparkPlan plan = restore(comet.apply(Marker.removeAll(marked)), marks);
    if (!marks.isEmpty()) {
      throw new IllegalStateException("Comet has left out an exchange");
    }
    return around(Optional.of(marked).filter(WaitExec.class::isInstance), plan);
  }

  private static void collect(SparkPlan plan, Optional<SparkPlan> source, Deque<Marks> marks) {
    if (plan instanceof Exchange exchange) {
      marks.add(
          new Marks(source, Optional.of(exchange.child()).filter(WaitExec.class::isInstance)));
    }
    // A wait's second child is its signal.
    for (SparkPlan child :
        plan instanceof Marker ? List.of(plan.children().head()) : Seqs.list(plan.children())) {
      collect(child, Optional.of(plan).filter(SourceExec.class::isInstance), marks);
    }
  }

  private static SparkPlan restore(SparkPlan plan, Deque<Marks> marks) {
    if (!(plan instanceof Exchange exchange)) {
      return plan.mapChildren(child -> restore(child, marks));
    }
    Marks own = marks.remove();
    SparkPlan rows = around(own.below, restore(exchange.child(), marks));
    return around(own.above, plan.withNewChildren(Seqs.of(List.of(rows))));
  }

  private static SparkPlan around(Optional<SparkPlan> marker, SparkPlan rows) {
    if (marker.isEmpty()) {
      return rows;
    }
    List<SparkPlan> children = Seqs.list(marker.get().children());
    children.set(0, rows);
    return marker.get().withNewChildren(Seqs.of(children));
  }
}
