package io.bloomfold.spark.internal.join.exec;

import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;

/**
 * Ends Spark's generated code above a probe. A scan and many broadcast joins become one method,
 * which the JVM interprets if it has over 8,000 bytes. So only the rows that pass should reach it.
 */
public final class CodeBreakExec extends PassingPlan {
  private static final long serialVersionUID = 1;

  private static final int MANY_JOINS = 8;

  public CodeBreakExec(SparkPlan rows) {
    super(rows);
  }

  /** Adds a break above each probe that would be compiled together with many joins. */
  public static SparkPlan addAll(SparkPlan plan) {
    return plan.exists(ProbeExec.class::isInstance) ? withBreaks(plan, 0) : plan;
  }

  private static SparkPlan withBreaks(SparkPlan plan, int joinsAbove) {
    if (plan instanceof ProbeExec && joinsAbove >= MANY_JOINS) {
      return new CodeBreakExec(plan);
    }
    int joins = joinsAbove + (plan instanceof BroadcastHashJoinExec ? 1 : 0);
    return plan.mapChildren(child -> withBreaks(child, plan instanceof CodegenSupport ? joins : 0));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return rows.execute();
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return new CodeBreakExec(children.get(0));
  }

  @Override
  public List<Object> arguments() {
    return List.of(rows);
  }
}
