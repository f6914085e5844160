package io.bloomfold.spark.internal.join.exec;

import io.bloomfold.spark.internal.shim.Seqs;
import java.util.List;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;

/**
 * Keeps a stage from starting before its filters are there. Adaptive execution starts a stage once
 * all stages below it have finished, so this has one more child: something that is sure to finish.
 * Spark then plans again, and the wait is renewed or left out. If Spark keeps its old plan instead,
 * the stage runs without the filters. So it can delay a query, but never stop it.
 */
public final class WaitExec extends Marker {
  private static final long serialVersionUID = 1;

  private final Option<SparkPlan> signal;

  /**
   * Holds back some rows.
   *
   * @param awaited names the filters, for {@code EXPLAIN}
   * @param signal a stage or an exchange; none if the stage waits for the filters' sources anyway
   */
  public WaitExec(String awaited, SparkPlan rows, Option<SparkPlan> signal) {
    super(awaited, rows);
    this.signal = signal;
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> children() {
    return Seqs.of(signal.isEmpty() ? List.of(rows) : List.of(rows, signal.get()));
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return new WaitExec(text, children.get(0), signal.map(old -> children.get(1)));
  }

  @Override
  public List<Object> arguments() {
    return List.of(text, rows, signal);
  }
}
