package io.bloomfold.spark.internal.sql;

import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.reflect.ClassTag$;

/**
 * A table of one text, which the driver computes once, when a query first runs. Analyzing, planning
 * or explaining the query computes nothing.
 */
public final class Reply extends RDD<Row> {
  private static final long serialVersionUID = 1;

  private final transient Supplier<String> work;

  private record Text(String text) implements Partition {
    @Override
    public int index() {
      return 0;
    }
  }

  private Reply(SparkSession spark, Supplier<String> work) {
    super(spark.sparkContext(), Seqs.of(List.of()), ClassTag$.MODULE$.apply(Row.class));
    this.work = work;
  }

  public static LogicalPlan of(SparkSession spark, Supplier<String> work) {
    StructType schema = new StructType().add("bloomfold_reply", DataTypes.StringType);
    return Plans.of(spark.createDataFrame(new Reply(spark, work), schema));
  }

  /** Spark asks for an RDD's partitions only to start a job, and keeps the answer. */
  @Override
  public Partition[] getPartitions() {
    return new Partition[] {new Text(work.get())};
  }

  @Override
  public scala.collection.Iterator<Row> compute(Partition partition, TaskContext task) {
    return Seqs.of(List.of(RowFactory.create(((Text) partition).text))).iterator();
  }
}
