package io.bloomfold.benchmarks.spark;

import io.bloomfold.benchmarks.data.Urls;
import io.bloomfold.benchmarks.data.Workspace;
import io.bloomfold.benchmarks.report.Samples;
import io.bloomfold.benchmarks.report.Table;
import io.bloomfold.spark.DedupRun;
import io.bloomfold.spark.DedupState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Small batches, 19% of them seen, in an application that keeps running. Each publishes Parquet.
 */
public final class RunsBenchmark {
  private static final int BATCH_ROWS = 10_000;
  private static final long SEED_ROWS = 20_000_000;
  private static final int HUNDRED = 100;

  private final SparkSession spark;
  private final Workspace workspace;

  /** What some runs took. */
  private static final class Costs {
    final Samples millis = new Samples();
    final List<DedupRun> runs = new ArrayList<>();
    double totalMillis;
    double batchBytes;

    void print(String title, Costs reference) {
      double written = runs.stream().mapToLong(DedupRun::bytesWritten).sum();
      Table.row(
          title,
          millis.toString(),
          Table.number(totalMillis / runs.size(), 0),
          Table.number(totalMillis / reference.totalMillis, 2) + "x",
          mean(DedupRun::storeRequests, 1),
          mean(DedupRun::bytesRead, 1e3),
          mean(DedupRun::bytesWritten, 1e3),
          Table.number(written / batchBytes, 2) + "x");
    }

    private String mean(ToLongFunction<DedupRun> figure, double unit) {
      return Table.number(runs.stream().mapToLong(figure).average().orElseThrow() / unit, 0);
    }
  }

  private RunsBenchmark(SparkSession spark, Workspace workspace) {
    this.spark = spark;
    this.workspace = workspace;
  }

  /** Runs each batch against a history of 100M URLs, and against an empty state. */
  public static void againstLargeHistory(int rounds) throws IOException {
    try (Workspace workspace = new Workspace();
        SparkSession spark = JobRace.session()) {
      RunsBenchmark benchmark = new RunsBenchmark(spark, workspace);
      DedupState large = benchmark.newState();
      long history = 0;
      for (; history < 5 * SEED_ROWS; history += SEED_ROWS) {
        large.seed(
            spark
                .range(history, history + SEED_ROWS, 1, 8)
                .map((MapFunction<Long, String>) Urls::of, Encoders.STRING())
                .toDF("url"));
      }
      List<Costs> costs = List.of(new Costs(), new Costs(), new Costs(), new Costs());
      for (int run = 0; run < (1 + rounds) * HUNDRED; run++, history += BATCH_ROWS) {
        Dataset<Row> batch = benchmark.batch(history);
        int warm = run < HUNDRED ? 0 : 2;
        benchmark.run(benchmark.newState(), batch, costs.get(warm));
        benchmark.run(large, batch, costs.get(warm + 1));
      }
      start("10,000 URLs a run", "History");
      costs.get(2).print("none", costs.get(2));
      costs.get(3).print("100M URLs", costs.get(2));
      System.out.printf(
          "%nThe state takes %s bytes a URL.%n",
          Table.number(
              (double) large.sizeInBytes()
                  / large.runs().stream().mapToLong(DedupRun::newRows).sum(),
              1));
    }
  }

  /** Runs a thousand batches against one state. */
  public static void thousand() throws IOException {
    try (Workspace workspace = new Workspace();
        SparkSession spark = JobRace.session()) {
      RunsBenchmark benchmark = new RunsBenchmark(spark, workspace);
      DedupState state = benchmark.newState();
      List<Costs> hundreds = Stream.generate(Costs::new).limit(10).toList();
      for (int run = 0; run < hundreds.size() * HUNDRED; run++) {
        benchmark.run(state, benchmark.batch((long) run * BATCH_ROWS), hundreds.get(run / HUNDRED));
      }
      start("1,000 runs of 10,000 URLs", "Runs");
      for (int hundred = 1; hundred < hundreds.size(); hundred += 2) {
        hundreds
            .get(hundred)
            .print((hundred * HUNDRED + 1) + " to " + (hundred + 1) * HUNDRED, hundreds.get(1));
      }
    }
  }

  private static void start(String title, String variable) {
    Table.start(
        title,
        variable,
        "Median, ms",
        "Mean, ms",
        "Ratio",
        "Requests",
        "Read, KB",
        "Written, KB",
        "Of the batch's bytes");
  }

  /** Stores a batch whose repeats come from anywhere in the history. */
  private Dataset<Row> batch(long history) {
    MapFunction<Long, String> url =
        id ->
            Urls.of(
                id % 100 < 19 && history > 0
                    ? new SplittableRandom(~id).nextLong(history / 100) * 100 + 19 + id % 81
                    : id);
    return workspace.parquet(
        UUID.randomUUID().toString(),
        spark.range(history, history + BATCH_ROWS, 1, 1).map(url, Encoders.STRING()).toDF("url"));
  }

  private void run(DedupState state, Dataset<Row> batch, Costs costs) throws IOException {
    long start = System.nanoTime();
    costs.runs.add(
        state.writeNewRows(
            batch, fresh(), (rows, directory) -> rows.write().parquet(directory), "url"));
    double millis = (System.nanoTime() - start) / 1e6;
    costs.millis.add(millis);
    costs.totalMillis += millis;
    costs.batchBytes += batch.selectExpr("sum(octet_length(url))").first().getLong(0);
  }

  private DedupState newState() {
    return DedupState.exact(spark, fresh());
  }

  private String fresh() {
    return workspace.resolve(UUID.randomUUID().toString()).toString();
  }
}
