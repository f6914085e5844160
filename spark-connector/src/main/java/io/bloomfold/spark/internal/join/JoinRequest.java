package io.bloomfold.spark.internal.join;

import static java.util.Objects.requireNonNull;

import io.bloomfold.spark.internal.join.exec.JoinSettings;
import io.bloomfold.spark.internal.join.exec.ProbeMetrics;
import io.bloomfold.spark.internal.join.exec.StageFilter;
import io.bloomfold.spark.internal.plan.Hint;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The hint by which {@code BloomJoin} asks for the filter of one join. It carries the caller's
 * settings through Spark's optimizer to {@link TransferFilters}, and the decision back.
 */
public final class JoinRequest extends Hint.JoinMark {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger("io.bloomfold.spark.BloomJoin");

  /** What the join does. It has a side only if it is filtered. */
  public record Decision(Optional<Boolean> filtersLeft, String text) {}

  /** Ends a query that ran only for its decision. As an error, it passes every fallback. */
  private static final class Decided extends Error {
    private static final long serialVersionUID = 1;
  }

  final transient JoinSettings settings;
  final transient ProbeMetrics metrics;
  private transient volatile @Nullable Decision decision;
  private transient volatile @Nullable Thread asker;

  public JoinRequest(JoinSettings settings, ProbeMetrics metrics) {
    this.settings = settings;
    this.metrics = metrics;
  }

  static Optional<JoinRequest> of(SparkPlan operator) {
    if (!(operator instanceof BaseJoinExec
        && Plans.logical(operator).orElse(null) instanceof Join join)) {
      return Optional.empty();
    }
    return Stream.of(join.hint().leftHint(), join.hint().rightHint())
        .filter(hint -> hint.exists(info -> info.strategy().exists(JoinRequest.class::isInstance)))
        .map(hint -> (JoinRequest) hint.get().strategy().get())
        .findFirst();
  }

  /** Returns the last decision. Before the first, it runs the join until there is one. */
  public synchronized Decision decision(Dataset<Row> marked) {
    if (decision == null) {
      asker = Thread.currentThread();
      try {
        Dataset<Row> query = Shim.dataFrame(marked.sparkSession(), Plans.of(marked));
        if (query.queryExecution().executedPlan() instanceof AdaptiveSparkPlanExec) {
          Plans.rows(query);
        }
        decidePlain("a side is empty, Spark needs no shuffle, or adaptive execution is off");
      } catch (Decided stopped) {
        LOG.debug("Stopped the join at its decision", stopped);
      } finally {
        asker = null;
      }
    }
    return requireNonNull(decision);
  }

  void decidePlain(String reason) {
    decide(new Decision(Optional.empty(), "plain join: " + reason));
  }

  void decideFiltered(boolean left, StageFilter filter) {
    String text =
        left
            ? "filtered join: the left side is tested against a %s of the right side"
            : "filtered join: the right side is tested against a %s of the left side";
    decide(new Decision(Optional.of(left), text.formatted(filter)));
  }

  private void decide(Decision made) {
    if (!made.equals(decision)) {
      LOG.info("Decided on a {}", made.text());
    }
    decision = made;
    if (Thread.currentThread().equals(asker)) {
      throw new Decided();
    }
  }
}
