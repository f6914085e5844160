package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.plan.AutoSettings;
import io.bloomfold.spark.internal.plan.Fallback;
import io.bloomfold.spark.internal.plan.Hint;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives adaptive execution, which filters need, to the joins inside {@code foreachBatch}. A stream
 * runs in a private copy of its session, where Spark may turn it off for the stream's own plans.
 * This turns it on for a batch's join, and off again before the stream's next plan is prepared.
 */
public final class AdaptStreams extends SparkStrategy {
  private static final Logger LOG = LoggerFactory.getLogger(AdaptStreams.class);
  private static final String ADAPTIVE = "spark.sql.adaptive.enabled";

  /** The sessions of streams that began without adaptive execution. */
  private static final Set<SparkSession> STREAMS = weakSet();

  private static final Set<SparkSession> WARNED = weakSet();

  private static Set<SparkSession> weakSet() {
    return Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
  }

  /** Plans nothing. Spark reads the setting only after its strategies have run. */
  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof ReturnAnswer) {
      Fallback.attempt("adapting a stream's batch", () -> adapt(SparkSession.active(), plan));
    }
    return Seqs.of(List.of());
  }

  private static void adapt(SparkSession spark, LogicalPlan plan) {
    if (plan.isStreaming()) {
      boolean running = spark.sparkContext().getLocalProperty("sql.streaming.queryId") != null;
      if (running && STREAMS.contains(spark)) {
        spark.conf().set(ADAPTIVE, false);
      } else if (running && !isAdaptive(spark) && AutoSettings.isOn(spark)) {
        STREAMS.add(spark);
      }
    } else if (!isAdaptive(spark)
        && plan.containsPattern(TreePattern.JOIN())
        && (AutoSettings.isOn(spark) || Hint.isHintedQuery(plan))) {
      if (STREAMS.contains(spark)
          && SparkSession.getDefaultSession().forall(AdaptStreams::isAdaptive)) {
        spark.conf().set(ADAPTIVE, true);
      } else if (WARNED.add(spark)) {
        LOG.warn("Joins get no filters while {} is false", ADAPTIVE);
      }
    }
  }

  private static boolean isAdaptive(SparkSession spark) {
    return Boolean.parseBoolean(spark.conf().get(ADAPTIVE).trim());
  }
}
