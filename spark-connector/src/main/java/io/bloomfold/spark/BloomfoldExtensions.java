package io.bloomfold.spark;

import io.bloomfold.spark.internal.shim.Shim;
import io.bloomfold.spark.internal.sql.SqlFunction;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import scala.Tuple3;

/**
 * Adds the SQL functions {@code bloomfold_build}, {@code bloomfold_merge}, {@code
 * bloomfold_might_contain} and {@code bloomfold_normalize_url}. Name this class in {@code
 * spark.sql.extensions}, or call {@link #register} on a live session.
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
    return scala.runtime.BoxedUnit.UNIT;
  }
}
