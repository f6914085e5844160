package io.bloomfold.spark.internal.join.exec;

import io.bloomfold.spark.internal.probe.EqualityHash;
import io.bloomfold.spark.internal.probe.MightContain;
import io.bloomfold.spark.internal.shuffle.FilteredIterator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.Predicate$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;

/**
 * Checks that each row which is read from a shuffle passes the filters that were built of it.
 *
 * <p>Spark computes a lost part of a shuffle again. If a database first gave the keys 1 and 2, and
 * then gives 1 and 3, the filter has already dropped the rows that match 3. The join would lack
 * them, so the query fails.
 */
public final class KeyCheckExec extends PassingPlan {
  private static final long serialVersionUID = 1;

  /** Conditions that are bound to the rows' fields. */
  private final List<Expression> tests;

  public KeyCheckExec(List<Expression> tests, SparkPlan rows) {
    super(rows);
    this.tests = tests;
  }

  /** Adds a check above each shuffle that a stage reads, if filters were built of it. */
  public static SparkPlan addAll(SparkPlan plan) {
    return LiveFilters.isEmpty() ? plan : withChecks(plan);
  }

  private static SparkPlan withChecks(SparkPlan plan) {
    SparkPlan input = plan instanceof AQEShuffleReadExec read ? read.child() : plan;
    if (!(input instanceof ShuffleQueryStageExec stage)) {
      return plan.mapChildren(KeyCheckExec::withChecks);
    }
    List<Expression> tests = new ArrayList<>();
    Map<StageKeys, StageFilter> filters = LiveFilters.of(stage);
    // This operator would end a native stage, whose sources are therefore all proved to repeat.
    filters.values().removeIf(StageFilter::isNative);
    filters.forEach((keys, filter) -> tests.addAll(tests(keys, filter, stage.sparkContext())));
    return tests.isEmpty() ? plan : new KeyCheckExec(tests, plan);
  }

  /** A new key may pass a Bloom filter by chance, but a scan has then still skipped its rows. */
  private static List<Expression> tests(StageKeys keys, StageFilter filter, SparkContext context) {
    JoinProbe probe =
        JoinProbe.exact(filter, "", ProbeMetrics.of(context), new ProbeFigures(context, 0, false));
    List<Expression> tests = new ArrayList<>();
    tests.add(new Or(new IsNull(keys.hash()), new MightContain(keys.hash(), probe)));
    for (int i = 0; i < keys.columns().size(); i++) {
      Expression key = EqualityHash.orNull(keys.columns().get(i));
      filter.bounds().get(i).test(key).ifPresent(test -> tests.add(new Or(new IsNull(key), test)));
    }
    return tests;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    Expression all = tests.stream().reduce(And::new).orElseThrow();
    return rows.execute()
        .toJavaRDD()
        .mapPartitions(
            own -> {
              BasePredicate isKnown = Predicate$.MODULE$.create(all);
              return new FilteredIterator<>(own, row -> require(isKnown.eval(row)));
            })
        .rdd();
  }

  private static boolean require(boolean isKnown) {
    if (!isKnown) {
      throw new IllegalStateException(
          "an input of a join was computed again after a failure, and now has other keys than"
              + " those that Bloomfold filtered the join by; run the query again, or checkpoint"
              + " that input first");
    }
    return true;
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return new KeyCheckExec(tests, children.get(0));
  }

  @Override
  public List<Object> arguments() {
    return List.of(tests, rows);
  }

  @Override
  public String nodeName() {
    return "BloomfoldCheck";
  }
}
