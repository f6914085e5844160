package io.bloomfold.benchmarks.spark;

import io.bloomfold.benchmarks.data.Workspace;
import io.bloomfold.spark.BloomJoin;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.sketch.BloomFilter;
import org.jspecify.annotations.Nullable;

/** 30M rows with a 32-character payload, joined to 5M rows on scattered longs, both in Parquet. */
public final class JoinBenchmark {
  private static final long LEFT_ROWS = 30_000_000;
  private static final long RIGHT_ROWS = 5_000_000;
  private static final String RUNTIME_FILTER = "spark.sql.optimizer.runtime.bloomFilter.";

  private JoinBenchmark() {}

  /** Runs the join at each share of left rows that have a match, in percent. */
  public static void run(int rounds, int... percents) throws IOException, TimeoutException {
    for (int percent : percents) {
      try (Workspace workspace = new Workspace();
          SparkSession spark = JobRace.session()) {
        JobRace.raiseFilterCaps(spark);
        String rightPath = workspace.resolve("right").toString();
        String leftPath = workspace.resolve("left").toString();
        spark
            .range(0, RIGHT_ROWS, 1, 2)
            .selectExpr("xxhash64(id) AS key", "id AS value")
            .write()
            .parquet(rightPath);
        spark
            .range(0, LEFT_ROWS, 1, 8)
            .selectExpr(
                "xxhash64(pmod(xxhash64(id, 1), " + RIGHT_ROWS * 100 / percent + ")) AS key",
                "md5(string(id)) AS payload")
            .write()
            .parquet(leftPath);
        Dataset<Row> left = spark.read().parquet(leftPath);
        Dataset<Row> right = spark.read().parquet(rightPath);
        JobRace race =
            new JobRace(spark)
                .contender(
                    "`BloomJoin.join`",
                    () -> digest(BloomJoin.join(left, right, List.of("key"), "inner")))
                .contender("the plain join", () -> digest(left.join(right, "key")));
        if (percent == 5) {
          race.contender("`stat.bloomFilter`, broadcast and a UDF", () -> withUdf(left, right))
              .contender("Spark's runtime filter, forced on", () -> withRuntimeFilter(left, right));
        }
        race.floor(
                "a scan of both sides",
                () ->
                    List.of(
                        left.selectExpr("bit_xor(xxhash64(key, payload))").first(),
                        right.selectExpr("bit_xor(xxhash64(key, value))").first()))
            .run("Join: 30M rows to 5M, " + percent + "% match", rounds);
      }
    }
  }

  private static Row withUdf(Dataset<Row> left, Dataset<Row> right) {
    Broadcast<BloomFilter> filter =
        JavaSparkContext.fromSparkContext(left.sparkSession().sparkContext())
            .broadcast(right.stat().bloomFilter("key", RIGHT_ROWS, 0.01));
    Column passes =
        functions.udf(new SketchTest(filter), DataTypes.BooleanType).apply(left.col("key"));
    return digest(left.where(passes).join(right, "key"));
  }

  /** Lifts the rule's size limits, sizes its filter for 1%, and gives it the predicate it needs. */
  private static Row withRuntimeFilter(Dataset<Row> left, Dataset<Row> right) {
    Map<String, String> settings =
        Map.of(
            RUNTIME_FILTER + "applicationSideScanSizeThreshold",
            "0",
            RUNTIME_FILTER + "creationSideThreshold",
            "1g",
            RUNTIME_FILTER + "expectedNumItems",
            "" + RIGHT_ROWS,
            RUNTIME_FILTER + "numBits",
            "" + BloomFilter.optimalNumOfBits(RIGHT_ROWS, 0.01));
    RuntimeConfig conf = left.sparkSession().conf();
    settings.forEach(conf::set);
    try {
      Dataset<Row> joined = left.join(right.where("value >= 0"), "key");
      if (!joined.queryExecution().optimizedPlan().toString().contains("might_contain")) {
        throw new IllegalStateException("Spark did not add its runtime filter");
      }
      return digest(joined);
    } finally {
      settings.keySet().forEach(conf::unset);
    }
  }

  private static Row digest(Dataset<Row> joined) {
    return joined.selectExpr("count(*)", "bit_xor(xxhash64(key, payload, value))").first();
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
