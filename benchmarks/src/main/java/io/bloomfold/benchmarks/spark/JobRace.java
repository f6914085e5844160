package io.bloomfold.benchmarks.spark;

import io.bloomfold.benchmarks.report.Samples;
import io.bloomfold.benchmarks.report.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.SparkSession;

/** Runs Spark jobs in turn, checks that they agree, and prints their times and bytes moved. */
final class JobRace extends SparkListener {
  private final SparkSession spark;
  private final List<Job> jobs = new ArrayList<>();
  private final AtomicLong shuffled = new AtomicLong();
  private final AtomicLong returned = new AtomicLong();

  private record Job(
      String title,
      Runnable preparation,
      Supplier<?> work,
      boolean checked,
      Samples seconds,
      Samples shuffled,
      Samples returned) {}

  JobRace(SparkSession spark) {
    this.spark = spark;
  }

  static SparkSession session() {
    return SparkSession.builder()
        .master("local[2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", false)
        .config("spark.sql.shuffle.partitions", 16)
        .getOrCreate();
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
    jobs.add(
        new Job(title, preparation, work, checked, new Samples(), new Samples(), new Samples()));
    return this;
  }

  /** Runs one round to warm up, and then the measured ones. */
  void run(String title, int rounds) throws TimeoutException {
    spark.sparkContext().addSparkListener(this);
    List<Object> results = new ArrayList<>();
    for (Job job : jobs) {
      job.preparation.run();
      results.add(job.work.get());
    }
    for (int round = 0; round < rounds; round++) {
      for (Job job : jobs) {
        Object result = measure(job);
        if (job.checked && !result.equals(results.get(0))) {
          throw new IllegalStateException(
              job.title + " gave " + result + ", not " + results.get(0));
        }
      }
    }
    spark.sparkContext().removeSparkListener(this);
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

  private Object measure(Job job) throws TimeoutException {
    job.preparation.run();
    // Lets Spark delete the last job's shuffle files before the clock starts.
    System.gc();
    spark.sparkContext().listenerBus().waitUntilEmpty();
    shuffled.set(0);
    returned.set(0);
    long start = System.nanoTime();
    Object result = job.work.get();
    job.seconds.add((System.nanoTime() - start) / 1e9);
    spark.sparkContext().listenerBus().waitUntilEmpty();
    job.shuffled.add(shuffled.get() / 1e6);
    job.returned.add(returned.get() / 1e6);
    return result;
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd task) {
    shuffled.addAndGet(task.taskMetrics().shuffleWriteMetrics().bytesWritten());
    returned.addAndGet(task.taskMetrics().resultSize());
  }
}
