package io.bloomfold.spark.internal.shim;

import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StringType;

/** The calls that differ between Spark's release lines, for Spark 3.5. */
public final class Shim {
  private Shim() {}

  public static Column column(Expression expression) {
    return new Column(expression);
  }

  public static Expression expression(Column column) {
    return column.expr();
  }

  /** Returns true, since this line has no collations. */
  public static boolean comparesBytes(StringType type) {
    return true;
  }

  public static <T> Dataset<T> dataset(SparkSession spark, LogicalPlan plan, Encoder<T> encoder) {
    return new Dataset<>(spark, plan, encoder);
  }

  public static Dataset<Row> dataFrame(SparkSession spark, LogicalPlan plan) {
    return Dataset.ofRows(spark, plan);
  }

  /** Returns the plan that computes a cache's rows. This line keeps only the physical one. */
  public static LogicalPlan source(InMemoryRelation cache) {
    SparkPlan plan = cache.cachedPlan();
    plan = plan instanceof AdaptiveSparkPlanExec adaptive ? adaptive.inputPlan() : plan;
    return plan.find(node -> node.logicalLink().isDefined()).get().logicalLink().get();
  }

  /** Returns false, since a table of this line cannot name its version. */
  public static boolean isVersioned(DataSourceV2Relation scan) {
    return false;
  }

  /** Returns the session's implementation, whose own methods are alike on every line. */
  public static SparkSession engine(SparkSession spark) {
    return spark;
  }
}
