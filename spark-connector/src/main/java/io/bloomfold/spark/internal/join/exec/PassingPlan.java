package io.bloomfold.spark.internal.join.exec;

import io.bloomfold.spark.internal.shim.JavaPlan;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;

/** An operator that passes on rows as they are, in their partitions and their order. */
abstract class PassingPlan extends JavaPlan {
  private static final long serialVersionUID = 1;

  final SparkPlan rows;

  PassingPlan(SparkPlan rows) {
    this.rows = rows;
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> children() {
    return Seqs.of(List.of(rows));
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return rows.output().toList();
  }

  @Override
  public Partitioning outputPartitioning() {
    return rows.outputPartitioning();
  }

  @Override
  public scala.collection.immutable.List<SortOrder> outputOrdering() {
    return rows.outputOrdering().toList();
  }

  /** Leaves the operator out of comparisons, so that equal exchanges are still run once. */
  @Override
  public SparkPlan doCanonicalize() {
    return rows.canonicalized();
  }

  @Override
  public String argString(int maxFields) {
    return "";
  }
}
