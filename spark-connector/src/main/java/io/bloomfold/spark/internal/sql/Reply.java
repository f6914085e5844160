package io.bloomfold.spark.internal.sql;

import io.bloomfold.spark.internal.shim.Plans;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.TableScan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A table of one text, which is computed when a query first reads it and not when it is analyzed.
 */
public final class Reply extends BaseRelation implements TableScan {
  private final SparkSession spark;
  private final Supplier<String> work;
  private @Nullable String text;

  private Reply(SparkSession spark, Supplier<String> work) {
    this.spark = spark;
    this.work = work;
  }

  public static LogicalPlan of(SparkSession spark, Supplier<String> work) {
    return Plans.of(spark.baseRelationToDataFrame(new Reply(spark, work)));
  }

  @Override
  public SQLContext sqlContext() {
    return spark.sqlContext();
  }

  @Override
  public StructType schema() {
    return new StructType().add("bloomfold_reply", DataTypes.StringType);
  }

  @Override
  public synchronized RDD<Row> buildScan() {
    if (text == null) {
      text = work.get();
    }
    return JavaSparkContext.fromSparkContext(spark.sparkContext())
        .parallelize(List.of(text), 1)
        .map(reply -> RowFactory.create(reply))
        .rdd();
  }
}
