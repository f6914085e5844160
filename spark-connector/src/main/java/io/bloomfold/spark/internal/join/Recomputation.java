package io.bloomfold.spark.internal.join;

import static java.util.Objects.requireNonNull;

import io.bloomfold.spark.internal.input.Repeatability;
import io.bloomfold.spark.internal.input.Rerun;
import io.bloomfold.spark.internal.join.exec.KeyCheckExec;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/**
 * Decides which shuffles may give a filter. Spark computes a lost part of a shuffle again, and if
 * that gave other keys, a filter of the first ones would have dropped rows that now match. A
 * broadcast is never computed again.
 */
final class Recomputation {
  private final Map<List<Object>, Repeatability> known = new HashMap<>();
  private final boolean canCheck;

  Recomputation(boolean canCheck) {
    this.canCheck = canCheck;
  }

  /**
   * Says why a source might not keep its keys. Those that only lack a proof are allowed where
   * {@link KeyCheckExec} sees them: in a stage that starts after the build, as the join's own does.
   */
  Optional<String> obstacle(Transfer transfer) {
    PlanNode source = transfer.source();
    if (source.isBroadcast()) {
      return Optional.empty();
    }
    boolean checked =
        canCheck
            && source.stage == null
            && requireNonNull(source.parent).stageTop() == transfer.join().stageTop();
    Repeatability keys =
        known.computeIfAbsent(
            List.of(source, transfer.sourceKeys()),
            first ->
                Repeatability.of(source.plan, AttributeSet.apply(Seqs.of(transfer.sourceKeys()))));
    return keys.rerun() == Rerun.UNPROVED && checked ? Optional.empty() : keys.cause();
  }

  /** Returns whether a task that runs again meets an operator's rows in the same order. */
  boolean keepsOrder(PlanNode site) {
    return !isShuffled(site)
        && Repeatability.of(site.plan, site.plan.outputSet()).rerun() == Rerun.SAME;
  }

  private static boolean isShuffled(PlanNode top) {
    return top.exists(
        node ->
            node.operator() instanceof ShuffleExchangeExec
                || node.cachedPlan().filter(AdaptiveSparkPlanExec.class::isInstance).isPresent());
  }
}
