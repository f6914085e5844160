package io.bloomfold.benchmarks.spark;

import io.bloomfold.benchmarks.report.Samples;
import io.bloomfold.benchmarks.report.Table;
import io.bloomfold.spark.BloomfoldExtensions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/** Runs Spark jobs in turn, checks that they agree, and prints their times and bytes moved. */
public final class JobRace {
  private final SparkSession spark;
  private final List<Job> jobs = new ArrayList<>();

  JobRace(SparkSession spark) {
    this.spark = spark;
  }

  public static SparkSession session() {
    return builder().master("local[2]").getOrCreate();
  }

  /** Starts two executor JVMs of one core each, whose heaps together are as large as this one. */
  static SparkSession onExecutors() {
    long megabytes = Runtime.getRuntime().maxMemory() >> 21;
    return builder()
        .master("local-cluster[2,1," + megabytes + "]")
        .config("spark.executor.memory", megabytes + "m")
        .config("spark.executor.extraClassPath", System.getProperty("java.class.path"))
        .getOrCreate();
  }

  private static SparkSession.Builder builder() {
    return SparkSession.builder()
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", false)
        .config("spark.sql.shuffle.partitions", 16)
        .config("spark.sql.extensions", BloomfoldExtensions.class.getName());
  }

  /** Without this, {@code stat.bloomFilter} stops growing at 4M keys and 8 MiB. */
  static void raiseFilterCaps(SparkSession spark) {
    spark.conf().set("spark.sql.optimizer.runtime.bloomFilter.maxNumItems", 1L << 30);
    spark.conf().set("spark.sql.optimizer.runtime.bloomFilter.maxNumBits", 1L << 33);
  }

  /** Adds a job whose result must equal that of the first, which is also the ratios' reference. */
  JobRace contender(String title, Supplier<?> work) {
    return add(title, () -> {}, work, true);
  }

  /** Adds a job that shows what any contender must at least do. */
  JobRace floor(String title, Supplier<?> work) {
    return add(title, () -> {}, work, false);
  }

  /** Adds a job with a step before it that is not timed. */
  JobRace add(String title, Runnable preparation, Supplier<?> work, boolean checked) {
    jobs.add(new Job(title, preparation, work, checked));
    return this;
  }

  /** Runs a round that is not measured. */
  JobRace warmUp() {
    jobs.forEach(Job::runUntimed);
    return this;
  }

  List<Job> measure(int rounds) throws TimeoutException {
    for (int round = 0; round < rounds; round++) {
      Object first = jobs.get(0).measure(spark.sparkContext());
      for (Job job : jobs.subList(1, jobs.size())) {
        Object result = job.measure(spark.sparkContext());
        if (job.checked && !result.equals(first)) {
          throw new IllegalStateException(job.title + " gave " + result + ", not " + first);
        }
      }
    }
    return jobs;
  }

  /** Warms up, measures, and prints a table. */
  void run(String title, int rounds) throws TimeoutException {
    warmUp().runWarm(title, rounds);
  }

  /** Measures jobs whose code has run before, and prints a table. */
  void runWarm(String title, int rounds) throws TimeoutException {
    measure(rounds);
    Table.start(title, "Job", "Seconds", "Ratio", "Shuffled, MB", "To the driver, MB");
    for (Job job : jobs) {
      Table.row(
          job.title,
          job.seconds.toString(),
          job.seconds.ratioTo(jobs.get(0).seconds),
          Table.number(job.shuffled.median(), 0),
          Table.number(job.returned.median(), 0));
    }
  }

  /** Starts a table with a row for each race of Bloomfold, Spark's operation and a scan. */
  static void startSweep(String title, String variable, String ours, String theirs) {
    Table.start(title, variable, ours, theirs, "A scan", "Ratio");
  }

  void sweepRow(String label, int rounds) throws TimeoutException {
    List<Samples> times = measure(rounds).stream().map(job -> job.seconds).toList();
    Table.row(
        label,
        "" + times.get(0),
        "" + times.get(1),
        "" + times.get(2),
        times.get(1).ratioTo(times.get(0)));
  }
}
