package io.bloomfold.spark.internal.join.exec;

import io.bloomfold.spark.internal.shim.Plans;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;

/**
 * Shows each batch of a columnar scan to the probe above it, which then looks up its keys together.
 */
public final class LookaheadExec extends PassingPlan {
  private static final long serialVersionUID = 1;

  private final JoinProbe probe;
  private final Attribute column;

  public LookaheadExec(JoinProbe probe, Attribute column, SparkPlan scan) {
    super(scan);
    this.probe = probe;
    this.column = column;
  }

  @Override
  public boolean supportsColumnar() {
    return true;
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    JoinProbe shared = probe;
    int at = ((BoundReference) Plans.bind(column, rows)).ordinal();
    return rows.executeColumnar()
        .toJavaRDD()
        .map(
            batch -> {
              shared.lookAhead(batch.column(at), batch.numRows());
              return batch;
            })
        .rdd();
  }

  @Override
  @SuppressWarnings({"rawtypes", "unchecked"}) // The Scala versions differ in the class of Seq.
  public Option vectorTypes() {
    return rows.vectorTypes();
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return new LookaheadExec(probe, column, children.get(0));
  }

  @Override
  public List<Object> arguments() {
    return List.of(probe, column, rows);
  }

  @Override
  public String argString(int maxFields) {
    return column.toString();
  }
}
