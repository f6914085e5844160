package io.bloomfold.benchmarks.spark;

import io.bloomfold.benchmarks.data.Urls;
import io.bloomfold.benchmarks.data.Workspace;
import io.bloomfold.benchmarks.report.Samples;
import io.bloomfold.benchmarks.report.Table;
import io.bloomfold.spark.DedupState;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;

/**
 * A stream of 1M URLs a minute, with 20M keys in its window, from Parquet to Parquet. Once the
 * window is full, 19% of a batch are repeats, and a minute's keys expire with each batch.
 */
public final class StreamBenchmark {
  private static final long BATCH_ROWS = 1_000_000;
  private static final int WINDOW_MINUTES = 20;
  private static final int WARM_UP_BATCHES = 2;

  /** A round has enough batches for the state to merge. */
  private static final int BATCHES_PER_ROUND = 4;

  private static final String ROCKS = "spark.sql.streaming.stateStore.rocksdb.";

  private final SparkSession spark;
  private final Workspace workspace;

  private StreamBenchmark(SparkSession spark, Workspace workspace) {
    this.spark = spark;
    this.workspace = workspace;
  }

  /** Compares a state's {@code foreachBatch} with {@code dropDuplicatesWithinWatermark}. */
  public static void run(int rounds) throws Exception {
    try (Workspace workspace = new Workspace();
        SparkSession spark = JobRace.session()) {
      spark
          .conf()
          .set(
              "spark.sql.streaming.stateStore.providerClass",
              "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider");
      spark.conf().set(ROCKS + "changelogCheckpointing.enabled", true);
      spark.conf().set(ROCKS + "trackTotalNumberOfRows", false);
      spark.conf().set("spark.sql.streaming.noDataMicroBatches.enabled", false);
      spark.conf().set("spark.sql.shuffle.partitions", 2);
      new StreamBenchmark(spark, workspace).race(rounds * BATCHES_PER_ROUND);
    }
  }

  private void race(int batches) throws Exception {
    DedupState.Target table = DedupState.Target.parquet(path("ours"));
    AtomicLong minute = new AtomicLong();
    InstantSource time = () -> Instant.ofEpochSecond(60 * minute.get());
    VoidFunction2<Dataset<Row>, Long> append =
        DedupState.exact(spark, path("state"))
            .withRetention(Duration.ofMinutes(WINDOW_MINUTES))
            .withClock(time.withZone(ZoneOffset.UTC))
            .foreachBatch(table, "url");
    VoidFunction2<Dataset<Row>, Long> ours =
        (batch, number) -> {
          minute.set(number);
          append.call(batch, number);
        };

    store(0, WINDOW_MINUTES);
    drain(input(1).writeStream().foreachBatch(ours), "ours");
    drain(theirs(WINDOW_MINUTES / 4), "theirs");
    store(WINDOW_MINUTES, WINDOW_MINUTES + WARM_UP_BATCHES + batches);
    double[] ourSeconds = drain(input(1).writeStream().foreachBatch(ours), "ours");
    double[] theirSeconds = drain(theirs(1), "theirs");
    if (!Digests.ofUrls(spark.read().parquet(path("ours")))
        .equals(Digests.ofUrls(spark.read().parquet(path("theirs"))))) {
      throw new IllegalStateException("the two streams gave different rows");
    }

    Table.start(
        "A stream with 20M keys in its window", "Job", "Seconds a batch", "Rows a second", "Ratio");
    row("`DedupState.foreachBatch`", ourSeconds, ourSeconds);
    row("`dropDuplicatesWithinWatermark`, RocksDB", theirSeconds, ourSeconds);
  }

  private static void row(String title, double[] seconds, double[] reference) {
    Samples each = new Samples();
    DoubleStream.of(seconds).forEach(each::add);
    double total = DoubleStream.of(seconds).sum();
    Table.row(
        title,
        each.toString(),
        Table.number(BATCH_ROWS * seconds.length / total, 0),
        Table.number(total / DoubleStream.of(reference).sum(), 2) + "x");
  }

  /** Spark keeps a key for twice the watermark's delay, so both hold the same number. */
  private DataStreamWriter<Row> theirs(int minutesPerBatch) {
    return input(minutesPerBatch)
        .withWatermark("time", WINDOW_MINUTES / 2 + " minutes")
        .dropDuplicatesWithinWatermark("url")
        .writeStream()
        .format("parquet")
        .option("path", path("theirs"));
  }

  private Dataset<Row> input(int minutesPerBatch) {
    return spark
        .readStream()
        .schema("url string, time timestamp")
        .option("maxFilesPerTrigger", 2L * minutesPerBatch)
        .parquet(path("in"));
  }

  /** Stores two files for each minute. Repeats are from the last half of the window. */
  private void store(int from, int to) {
    for (long minute = from; minute < to; minute++) {
      long first = minute * BATCH_ROWS;
      long recent = WINDOW_MINUTES * BATCH_ROWS / 2;
      MapFunction<Long, String> url =
          id ->
              Urls.of(
                  from > 0 && id % 100 < 19
                      ? first
                          - recent
                          + new SplittableRandom(~id).nextLong(recent / 100) * 100
                          + 19
                          + id % 81
                      : id);
      spark
          .range(first, first + BATCH_ROWS, 1, 2)
          .map(url, Encoders.STRING())
          .selectExpr("value AS url", "timestamp_seconds(" + 60 * (minute + 1) + ") AS time")
          .write()
          .mode("append")
          .parquet(path("in"));
    }
  }

  /** Runs a stream until it has taken all files, and returns the seconds of its warm batches. */
  private double[] drain(DataStreamWriter<Row> stream, String name) throws Exception {
    StreamingQuery query =
        stream
            .option("checkpointLocation", path(name + "-checkpoint"))
            .trigger(Trigger.AvailableNow())
            .start();
    query.awaitTermination();
    return Stream.of(query.recentProgress())
        .filter(batch -> batch.numInputRows() > 0)
        .skip(WARM_UP_BATCHES)
        .mapToDouble(batch -> batch.batchDuration() / 1e3)
        .toArray();
  }

  private String path(String name) {
    return workspace.resolve(name).toString();
  }
}
