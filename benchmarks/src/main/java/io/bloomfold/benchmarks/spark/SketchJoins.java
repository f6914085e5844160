package io.bloomfold.benchmarks.spark;

import java.util.Map;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.sketch.BloomFilter;
import org.jspecify.annotations.Nullable;

/** The ways to filter a join with Spark's own sketch, at a rate of 1%. */
record SketchJoins(Dataset<Row> left, Dataset<Row> right, long rightRows) {
  private static final String RUNTIME_FILTER = "spark.sql.optimizer.runtime.bloomFilter.";

  Row withUdf() {
    Broadcast<BloomFilter> filter =
        JavaSparkContext.fromSparkContext(left.sparkSession().sparkContext())
            .broadcast(right.stat().bloomFilter("key", rightRows, 0.01));
    Column passes =
        functions.udf(new SketchTest(filter), DataTypes.BooleanType).apply(left.col("key"));
    return Digests.ofJoin(left.where(passes).join(right, "key"));
  }

  /** Lifts the rule's size limits, sizes its filter, and gives it the predicate that it needs. */
  Row withRuntimeFilter() {
    Map<String, String> settings =
        Map.of(
            RUNTIME_FILTER + "applicationSideScanSizeThreshold",
            "0",
            RUNTIME_FILTER + "creationSideThreshold",
            "1g",
            RUNTIME_FILTER + "expectedNumItems",
            "" + rightRows,
            RUNTIME_FILTER + "numBits",
            "" + BloomFilter.optimalNumOfBits(rightRows, 0.01));
    RuntimeConfig conf = left.sparkSession().conf();
    settings.forEach(conf::set);
    try {
      Dataset<Row> joined = left.join(right.where("value >= 0"), "key");
      if (!joined.queryExecution().optimizedPlan().toString().contains("might_contain")) {
        throw new IllegalStateException("Spark did not add its runtime filter");
      }
      return Digests.ofJoin(joined);
    } finally {
      settings.keySet().forEach(conf::unset);
    }
  }

  /** Asks the broadcast for its value once a task, since that call takes a lock. */
  private static final class SketchTest implements UDF1<Long, Boolean> {
    private static final long serialVersionUID = 1;

    private final Broadcast<BloomFilter> broadcast;
    private transient @Nullable BloomFilter filter;

    SketchTest(Broadcast<BloomFilter> broadcast) {
      this.broadcast = broadcast;
    }

    @Override
    public Boolean call(Long key) {
      if (filter == null) {
        filter = broadcast.value();
      }
      return filter.mightContainLong(key);
    }
  }
}
