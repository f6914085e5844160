package io.bloomfold.benchmarks.spark;

import io.bloomfold.benchmarks.data.Urls;
import io.bloomfold.benchmarks.data.Workspace;
import io.bloomfold.benchmarks.report.Table;
import io.bloomfold.spark.Dedup;
import io.bloomfold.spark.DedupState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A batch of 2M URLs, 19% of them seen, against a history in Parquet or in a state. Every contender
 * records the new URLs for the next day, and ends in an aggregate of them.
 */
public final class NewRowsBenchmark {
  private static final long BATCH_ROWS = 2_000_000;

  private final SparkSession spark;
  private final Workspace workspace;
  private final Dataset<Row> batch;
  private final long historyRows;

  private NewRowsBenchmark(SparkSession spark, Workspace workspace, long historyRows) {
    this.spark = spark;
    this.workspace = workspace;
    this.historyRows = historyRows;
    long step = historyRows / BATCH_ROWS;
    this.batch =
        workspace.parquet(
            "batch",
            urls(BATCH_ROWS, 2, row -> Urls.of(row % 100 < 19 ? row * step : historyRows + row)));
  }

  /** Compares with Spark, at 20M URLs of history. */
  public static void run(int rounds) throws IOException, TimeoutException {
    try (Workspace workspace = new Workspace();
        SparkSession spark = JobRace.session()) {
      NewRowsBenchmark benchmark = new NewRowsBenchmark(spark, workspace, 20_000_000);
      Dataset<Row> history = workspace.parquet("history", benchmark.history());
      Dataset<Row> batch = benchmark.batch;
      JobRace race = benchmark.states(history);
      race.contender(
              "`Dedup.newRows` and append",
              () -> benchmark.append(Dedup.newRows(batch, history, "url")))
          .contender(
              "`left_anti` and append",
              () -> benchmark.append(batch.join(history, "url", "left_anti")))
          .floor("a scan of the batch", () -> Digests.ofUrls(batch))
          .floor("a scan of the history", () -> Digests.ofUrls(history))
          .run("New rows: 2M URLs, 19% seen, 20M in history", rounds);
    }
  }

  /** Times the states alone, with ten times the history. */
  public static void runLarge(int rounds) throws IOException, TimeoutException {
    try (Workspace workspace = new Workspace();
        SparkSession spark = JobRace.session()) {
      NewRowsBenchmark benchmark = new NewRowsBenchmark(spark, workspace, 200_000_000);
      benchmark
          .states(benchmark.history())
          .run("New rows: 2M URLs, 19% seen, 200M in history", rounds);
    }
  }

  private JobRace states(Dataset<Row> history) throws IOException {
    JobRace race = new JobRace(spark);
    for (boolean exact : new boolean[] {true, false}) {
      java.nio.file.Path filled = workspace.resolve("filled-" + exact);
      java.nio.file.Path copy = workspace.resolve("state");
      fill(state(filled, exact), history);
      System.out.printf(
          "The %s state takes %s bytes a URL.%n",
          exact ? "exact" : "approximate",
          Table.number((double) state(filled, exact).sizeInBytes() / historyRows, 1));
      race.add(
          exact ? "`DedupState`, exact" : "`DedupState`, approximate at 1e-6",
          () -> workspace.link(filled, copy),
          () -> run(state(copy, exact), batch),
          exact);
    }
    return race;
  }

  /** Takes 20M URLs a run. */
  private void fill(DedupState state, Dataset<Row> history) {
    for (long from = 0; from < historyRows; from += 20_000_000) {
      long first = from;
      run(
          state,
          historyRows == 20_000_000 ? history : urls(20_000_000, 8, row -> Urls.of(first + row)));
    }
  }

  private DedupState state(java.nio.file.Path directory, boolean exact) {
    return exact
        ? DedupState.exact(spark, directory.toString())
        : DedupState.approximate(spark, directory.toString(), 1e-6);
  }

  private Row run(DedupState state, Dataset<Row> rows) {
    List<Row> digest = new ArrayList<>();
    try {
      state.writeNewRows(
          rows, fresh(), (result, directory) -> digest.add(Digests.ofUrls(result)), "url");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return digest.get(0);
  }

  /** Writes beside the history, so that the next round finds that as it was. */
  private Row append(Dataset<Row> rows) {
    return Digests.ofUrls(workspace.parquet(UUID.randomUUID().toString(), rows));
  }

  private String fresh() {
    return workspace.resolve(UUID.randomUUID().toString()).toString();
  }

  private Dataset<Row> history() {
    return urls(historyRows, 8, Urls::of);
  }

  private Dataset<Row> urls(long rows, int partitions, MapFunction<Long, String> url) {
    return spark.range(0, rows, 1, partitions).map(url, Encoders.STRING()).toDF("url");
  }
}
