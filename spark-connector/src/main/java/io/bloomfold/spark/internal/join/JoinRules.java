package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.plan.Fallback;
import io.bloomfold.spark.internal.plan.KnownSparks;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.adaptive.AdaptiveRulesHolder;

/** Installs the rules of adaptive execution that filter joins. */
public final class JoinRules {
  private JoinRules() {}

  /** Gives the rules to the sessions that will be made with some extensions. */
  public static void addTo(SparkSessionExtensions extensions) {
    extensions.injectRuntimeOptimizerRule(spark -> new SplitJoins());
    extensions.injectQueryStagePrepRule(TransferFilters::new);
    extensions.injectQueryStageOptimizerRule(spark -> new StartStage());
  }

  /**
   * Gives the rules to a live session that lacks them, and to its copies, such as those that fill
   * caches. Spark has no call for that, so this appends to the session's private lists. The rules
   * leave alone every query that does not ask for them.
   */
  static synchronized void addTo(SparkSession spark) {
    if (KnownSparks.includeThisOne()) {
      Fallback.attempt("adding its rules to the session", () -> install(spark));
    }
  }

  private static void install(SparkSession spark) {
    SparkSessionExtensions extensions = Shim.engine(spark).extensions();
    AdaptiveRulesHolder rules = Shim.engine(spark).sessionState().adaptiveRulesHolder();
    if (rules.queryStagePrepRules().exists(TransferFilters.class::isInstance)) {
      return;
    }
    if (!extensions
        .buildQueryStagePrepRules(Shim.engine(spark))
        .exists(TransferFilters.class::isInstance)) {
      addTo(extensions);
    }
    // The rule that adds markers comes last, so that they are never left without their removal.
    append(rules, "queryStageOptimizerRules", new StartStage());
    append(rules, "runtimeOptimizerRules", new SplitJoins());
    append(rules, "queryStagePrepRules", new TransferFilters(spark));
  }

  private static void append(AdaptiveRulesHolder rules, String list, Rule<?> rule) {
    try {
      List<Object> all =
          new ArrayList<>(
              Seqs.list((scala.collection.Iterable<?>) FieldUtils.readField(rules, list, true)));
      // The rule that plans filters must come before Comet's.
      all.add(rule instanceof TransferFilters ? 0 : all.size(), rule);
      FieldUtils.writeField(rules, list, Seqs.of(all), true);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
