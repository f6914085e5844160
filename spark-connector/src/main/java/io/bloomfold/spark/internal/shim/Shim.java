package io.bloomfold.spark.internal.shim;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Calls into Spark 4 and Scala 2.13. */
public final class Shim {
  private Shim() {}

  public static Column column(Expression expression) {
    return ExpressionUtils.column(expression);
  }

  public static Expression expression(Column column) {
    return ExpressionUtils.expression(column);
  }

  public static <T> Seq<T> seq(List<T> list) {
    return CollectionConverters.asScala(list).toList();
  }

  public static <T> List<T> list(scala.collection.Seq<T> seq) {
    return CollectionConverters.asJava(seq);
  }

  /** Returns whether strings of this type are equal only when their bytes are. */
  public static boolean comparesBytes(StringType type) {
    return type.supportsBinaryEquality();
  }

  public static Dataset<Row> dataFrame(
      SparkSession spark, RDD<InternalRow> rows, StructType schema) {
    return classic(spark).internalCreateDataFrame(rows, schema, false);
  }

  /** Returns a dataset with the same columns, every query of which runs one physical plan. */
  public static <T> Dataset<T> planOnce(Dataset<T> dataset) {
    SparkSession spark = dataset.sparkSession();
    LogicalPlan scan =
        dataFrame(spark, dataset.queryExecution().toRdd(), dataset.schema())
            .queryExecution()
            .analyzed();
    // The old attributes keep the caller's Columns valid. The scan's constructor differs between
    // minor versions, but its output always comes first.
    Object[] arguments =
        IntStream.range(0, scan.productArity()).mapToObj(scan::productElement).toArray();
    arguments[0] = dataset.queryExecution().analyzed().output();
    return new org.apache.spark.sql.classic.Dataset<>(
        classic(spark), scan.makeCopy(arguments), dataset.encoder());
  }

  /** Runs RDD jobs whose tasks see the session's SQL settings, as those of a query do. */
  public static <T> T withSqlSettings(SparkSession spark, Supplier<T> jobs) {
    return SQLExecution.withSQLConfPropagated(classic(spark), jobs::get);
  }

  private static org.apache.spark.sql.classic.SparkSession classic(SparkSession spark) {
    return (org.apache.spark.sql.classic.SparkSession) spark;
  }
}
