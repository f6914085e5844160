package io.bloomfold.spark.internal.sql;

import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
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
import scala.reflect.ClassTag$;

/**
 * A table of one text, which the driver computes once, when a query first runs. Analyzing, planning
 * or explaining the query computes nothing.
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
  public RDD<Row> buildScan() {
    return new ReplyRdd(spark.sparkContext(), this::text);
  }

  private synchronized String text() {
    if (text == null) {
      text = work.get();
    }
    return text;
  }

  private record Text(String text) implements Partition {
    @Override
    public int index() {
      return 0;
    }
  }

  /** Spark makes this while it plans, but asks for its partitions only to start a job. */
  private static final class ReplyRdd extends RDD<Row> {
    private static final long serialVersionUID = 1;

    private final transient Supplier<String> text;

    ReplyRdd(SparkContext context, Supplier<String> text) {
      super(context, Seqs.of(List.of()), ClassTag$.MODULE$.apply(Row.class));
      this.text = text;
    }

    @Override
    public Partition[] getPartitions() {
      return new Partition[] {new Text(text.get())};
    }

    @Override
    public scala.collection.Iterator<Row> compute(Partition partition, TaskContext task) {
      return Seqs.of(List.of(RowFactory.create(((Text) partition).text))).iterator();
    }
  }
}
