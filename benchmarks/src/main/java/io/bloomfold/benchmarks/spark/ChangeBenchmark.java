package io.bloomfold.benchmarks.spark;

import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.OverflowPolicy;
import io.bloomfold.Shape;
import io.bloomfold.spark.SparkFilters;
import io.bloomfold.spark.SparkKeys;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;

/** Adds 50M longs to a filter that holds as many others, against a build of the same kind. */
public final class ChangeBenchmark {
  private static final long KEYS = 50_000_000;
  private static final Shape SHAPE = Shape.of(2 * KEYS, 0.01);

  private ChangeBenchmark() {}

  public static void run(int rounds) throws IOException, TimeoutException {
    try (SparkSession spark = JobRace.session()) {
      for (String kind : List.of("plain", "counting", "scalable", "bitmap")) {
        race(spark, kind).run("Changes: 50M longs, " + kind, rounds);
      }
    }
  }

  /** Each change is made to a copy, as in Python, and its time includes the copying. */
  private static JobRace race(SparkSession spark, String kind) {
    Function<SparkKeys, Filter> build =
        keys ->
            switch (kind) {
              case "plain" -> SparkFilters.bloom(keys, SHAPE);
              case "counting" -> SparkFilters.counting(keys, SHAPE, 4, OverflowPolicy.STICK);
              case "scalable" -> SparkFilters.scalable(keys, 0.01);
              default -> SparkFilters.bitmap(keys);
            };
    SparkKeys keys = SparkKeys.of(spark.range(0, KEYS, 1, 8), "id");
    Filter before = build.apply(SparkKeys.of(spark.range(KEYS, 2 * KEYS, 1, 8), "id"));
    JobRace race =
        new JobRace(spark)
            .contender("build", () -> BuildBenchmark.finds(KEYS, build.apply(keys)::mightContain))
            .contender(
                "add",
                () ->
                    BuildBenchmark.finds(
                        KEYS, SparkFilters.addAll(before.copy(), keys)::mightContain));
    if (before instanceof CountingBloomFilter counting) {
      CountingBloomFilter both = SparkFilters.addAll(counting.copy(), keys);
      race.contender("remove", () -> SparkFilters.removeAll(both.copy(), keys) == KEYS);
    }
    return race.floor("the copy", () -> before.copy().sizeInBytes());
  }
}
