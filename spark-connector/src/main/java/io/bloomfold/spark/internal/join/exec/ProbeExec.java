package io.bloomfold.spark.internal.join.exec;

import io.bloomfold.spark.internal.plan.Fallback;
import io.bloomfold.spark.internal.probe.MightContain;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.List;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;

/** Drops the rows that a stage's filter rejects, and shows how many in the SQL tab. */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one doConsume.
public final class ProbeExec extends PassingPlan implements CodegenSupport {
  private static final long serialVersionUID = 1;

  private final MightContain test;
  private final transient Map<Integer, Double> causes;
  private @Nullable CodegenSupport parent;

  /** Spark copies an operator by this constructor, when it changes its expressions. */
  public ProbeExec(MightContain test, SparkPlan rows) {
    this(test, Map.of(), rows);
  }

  /**
   * Makes the operator.
   *
   * @param test its look-up is a {@link JoinProbe}
   * @param causes the share of the rows that it is expected to keep, by the id of each operator
   *     that made the filter selective
   */
  public ProbeExec(MightContain test, Map<Integer, Double> causes, SparkPlan rows) {
    super(rows);
    this.test = test;
    this.causes = causes;
  }

  public Map<Integer, Double> causes() {
    return causes;
  }

  public boolean countsIn(ProbeMetrics totals) {
    return probe().metrics().equals(totals);
  }

  /** Spark calls this before each action, but the counts of {@code BloomJoin} are totals. */
  @Override
  public void resetMetrics() {
    rows.resetMetrics();
  }

  public JoinProbe probe() {
    return (JoinProbe) test.lookup();
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return probe().shown();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return started(new FilterExec(test, rows).execute());
  }

  @Override
  public scala.collection.immutable.List<RDD<InternalRow>> inputRDDs() {
    return started(Seqs.of(Seqs.list(((CodegenSupport) rows).inputRDDs())));
  }

  /** A scan knows its files once it has its RDD. */
  private <T> T started(T input) {
    long skipped = Fallback.attempt("counting files", () -> SkippedFiles.take(rows), 0L);
    probe().figures().start(probe().filter(), skipped);
    return input;
  }

  @Override
  public String doProduce(CodegenContext context) {
    return ((CodegenSupport) rows).produce(context, this);
  }

  public String doConsume(
      CodegenContext context, scala.collection.immutable.Seq<ExprCode> input, ExprCode row) {
    return doConsume(context, (scala.collection.Seq<ExprCode>) input, row);
  }

  /** Spark has read only the key's columns so far, and reads the others for a row that passes. */
  public String doConsume(
      CodegenContext context, scala.collection.Seq<ExprCode> input, ExprCode row) {
    ExprCode passes = Plans.bind(test, rows).genCode(context);
    return "%s%nif (%s) {%n%s%n}"
        .formatted(passes.code(), passes.value(), consume(context, input.toList(), null));
  }

  @Override
  public @Nullable CodegenSupport parent() {
    return parent;
  }

  @Override
  @SuppressWarnings("checkstyle:MethodName") // Scala's name for a setter.
  public void parent_$eq(CodegenSupport parent) {
    this.parent = parent;
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return new ProbeExec(test, causes, children.get(0));
  }

  @Override
  public List<Object> arguments() {
    return List.of(test, rows);
  }

  /** Compares as Spark's filter does: where the keys came from makes no difference. */
  @Override
  public SparkPlan doCanonicalize() {
    return new FilterExec(test, rows).canonicalized();
  }

  @Override
  public String argString(int maxFields) {
    return probe().toString();
  }
}
