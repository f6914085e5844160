package io.bloomfold.spark;

import io.bloomfold.spark.internal.dedup.plan.PlanDedup;
import io.bloomfold.spark.internal.join.AdaptStreams;
import io.bloomfold.spark.internal.join.JoinRules;
import io.bloomfold.spark.internal.join.ScanOwners;
import io.bloomfold.spark.internal.plan.AutoSettings;
import io.bloomfold.spark.internal.plan.Fallback;
import io.bloomfold.spark.internal.plan.Hint;
import io.bloomfold.spark.internal.plan.HintCtes;
import io.bloomfold.spark.internal.plan.KnownSparks;
import io.bloomfold.spark.internal.plan.OptOut;
import io.bloomfold.spark.internal.plan.ResolveHint;
import io.bloomfold.spark.internal.plan.SpreadHint;
import io.bloomfold.spark.internal.shim.Shim;
import io.bloomfold.spark.internal.sql.SqlFunction;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import scala.Tuple3;

/**
 * Adds the filters of {@code spark.bloomfold.auto}, the hints {@code BLOOMFOLD} and {@code
 * NO_BLOOMFOLD}, what Python needs, and the SQL functions, whose names start with {@code
 * bloomfold_}. Name this class in {@code spark.sql.extensions}. A live session can get only the
 * functions, by {@link #register}.
 */
public final class BloomfoldExtensions implements SparkSessionExtensionsProvider {
  /** Spark calls this by reflection. */
  public BloomfoldExtensions() {}

  /** Adds the functions to one session. */
  public static void register(SparkSession spark) {
    for (SqlFunction function : SqlFunction.values()) {
      Shim.engine(spark)
          .sessionState()
          .functionRegistry()
          .createOrReplaceTempFunction(function.sqlName(), function::call, "java_udf");
    }
  }

  @Override
  public scala.runtime.BoxedUnit apply(SparkSessionExtensions extensions) {
    for (SqlFunction function : SqlFunction.values()) {
      extensions.injectFunction(
          new Tuple3<>(
              new FunctionIdentifier(function.sqlName()), function.info(), function::call));
    }
    extensions.injectPostHocResolutionRule(
        spark -> new ResolveHint(PythonCalls.HINT, hint -> PythonCalls.resolve(spark, hint)));
    if (KnownSparks.includeThisOne()) {
      Fallback.attempt("registering its settings", () -> AutoSettings.register());
      extensions.injectPostHocResolutionRule(
          spark -> new ResolveHint(OptOut.HINT, OptOut::resolve));
      extensions.injectOptimizerRule(spark -> new OptOut());
      extensions.injectPostHocResolutionRule(
          spark -> new ResolveHint(Hint.NAME, hint -> Hint.resolve(hint)));
      extensions.injectPostHocResolutionRule(spark -> new HintCtes());
      extensions.injectOptimizerRule(spark -> new SpreadHint());
      extensions.injectPlannerStrategy(spark -> new ScanOwners());
      extensions.injectPlannerStrategy(spark -> new AdaptStreams());
      extensions.injectPlannerStrategy(spark -> new PlanDedup());
      JoinRules.addTo(extensions);
    }
    return scala.runtime.BoxedUnit.UNIT;
  }
}
