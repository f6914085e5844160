package io.bloomfold.spark.internal.join.exec;

import io.bloomfold.spark.internal.shim.JavaPlan;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.physical.IdentityBroadcastMode$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import scala.Tuple2;
import scala.concurrent.ExecutionContext;

/**
 * Builds filters, and gives no rows. It runs below a broadcast exchange, so that Spark gives it a
 * thread, ties its jobs to the query, and plans again when it is done.
 */
public final class BuildFiltersExec extends JavaPlan {
  private static final long serialVersionUID = 1;

  /** Equal only to itself, or Spark would reuse an earlier stage and not plan again. */
  private final transient Runnable builds;

  public BuildFiltersExec(Runnable builds) {
    this.builds = builds;
  }

  /** Returns an exchange that finishes after the builds, or at once if there are none. */
  public static SparkPlan signal(List<Runnable> builds) {
    return signal(() -> builds.forEach(Runnable::run));
  }

  private static SparkPlan signal(Runnable work) {
    return linked(
        new BroadcastExchangeExec(IdentityBroadcastMode$.MODULE$, new BuildFiltersExec(work)));
  }

  /** Returns a copy of a running stage, which finishes with it. */
  public static SparkPlan signalOf(ExchangeQueryStageExec running) {
    return linked(running.newReuseInstance(running.id(), running.output()));
  }

  /**
   * Links a signal to a logical plan that is in no query. Without one, Comet's rule would hand it
   * that of an operator above, and Spark, which finds an operator by its link, could take the
   * signal for it.
   */
  private static SparkPlan linked(SparkPlan signal) {
    signal.setLogicalLink(new OneRowRelation());
    return signal;
  }

  /** Returns an exchange that finishes once a cache's stage has, which has no such copy. */
  public static SparkPlan signalAfter(QueryStageExec stage) {
    CompletableFuture<Boolean> ended = new CompletableFuture<>();
    stage.materialize().onComplete(result -> ended.complete(true), ExecutionContext.global());
    return signal(ended::join);
  }

  @Override
  public Tuple2<Object, scala.collection.Iterator<InternalRow>> executeCollectIterator() {
    builds.run();
    return new Tuple2<>(0L, Seqs.<InternalRow>of(List.of()).iterator());
  }

  /** A columnar plug-in puts its own operators above this one, and they ask for an RDD. */
  @Override
  public RDD<InternalRow> doExecute() {
    builds.run();
    return JavaSparkContext.fromSparkContext(sparkContext()).<InternalRow>emptyRDD().rdd();
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return Seqs.of(List.of());
  }

  @Override
  public List<Object> arguments() {
    return List.of(builds);
  }

  @Override
  public String nodeName() {
    return "BloomfoldBuild";
  }

  @Override
  public String argString(int maxFields) {
    return "";
  }
}
