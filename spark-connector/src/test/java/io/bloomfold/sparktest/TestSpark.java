package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.SparkSession;

/**
 * Real Spark sessions. These tests live outside the connector's packages, which shows that its
 * public API is enough.
 */
final class TestSpark {
  private static SparkSession current;
  private static Map<String, String> currentSettings;

  private TestSpark() {}

  /** Spark 3.5 has none. */
  static boolean hasCollations() {
    return !org.apache.spark.package$.MODULE$.SPARK_VERSION().startsWith("3.");
  }

  /** Turns code generation wholly on or off, with no falling back. */
  static void setCodegen(SparkSession spark, boolean on) {
    spark.conf().set("spark.sql.codegen.factoryMode", on ? "CODEGEN_ONLY" : "NO_CODEGEN");
    spark.conf().set("spark.sql.codegen.wholeStage", on);
    spark.conf().set("spark.sql.codegen.fallback", false);
  }

  /** Two threads, and tasks that may fail twice. */
  static SparkSession local() {
    return with(Map.of("spark.master", "local[2,3]"));
  }

  /** Two executors in JVMs of their own, which really deserialize what they are sent. */
  static SparkSession cluster(int executorMegabytes, Map<String, String> settings) {
    try {
      Path home = Path.of(System.getenv("SPARK_HOME"));
      Files.createDirectories(home.resolve("jars"));
      Files.writeString(home.resolve("RELEASE"), "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Map<String, String> all = new HashMap<>(settings);
    all.putIfAbsent("spark.master", "local-cluster[2,1," + executorMegabytes + "]");
    all.put("spark.executor.memory", executorMegabytes + "m");
    all.put("spark.executor.extraClassPath", System.getProperty("java.class.path"));
    all.put("spark.executor.extraJavaOptions", System.getProperty("test.jit", ""));
    return with(all);
  }

  /** Returns a fresh session. The context is kept as long as the settings stay the same. */
  static SparkSession with(Map<String, String> settings) {
    if (!settings.equals(currentSettings)) {
      if (current != null) {
        current.stop();
      }
      SparkSession.Builder builder =
          SparkSession.builder()
              .config("spark.driver.host", "127.0.0.1")
              .config("spark.ui.enabled", false)
              .config("spark.sql.shuffle.partitions", 3)
              // Each small task would otherwise clear pages of 32 MiB.
              .config("spark.buffer.pageSize", "1m")
              .config("spark.sql.warehouse.dir", Path.of("target/warehouse").toUri().toString());
      settings.forEach(builder::config);
      current = builder.getOrCreate();
      currentSettings = settings;
    }
    SparkSession session = current.newSession();
    SparkSession.setActiveSession(session);
    return session;
  }

  /** What the tasks of some jobs did. */
  static final class Work extends SparkListener {
    final AtomicLong tasks = new AtomicLong();
    final AtomicLong failedTasks = new AtomicLong();
    final AtomicLong shuffledBytes = new AtomicLong();
    final AtomicLong shuffledRows = new AtomicLong();
    final AtomicLong resultBytes = new AtomicLong();

    static Work of(SparkSession spark, Runnable jobs) {
      Work work = new Work();
      try {
        spark.sparkContext().listenerBus().waitUntilEmpty();
        spark.sparkContext().addSparkListener(work);
        jobs.run();
        spark.sparkContext().listenerBus().waitUntilEmpty();
      } catch (TimeoutException e) {
        throw new AssertionError(e);
      } finally {
        spark.sparkContext().removeSparkListener(work);
      }
      return work;
    }

    static void assertNoJobs(SparkSession spark, Runnable calls) {
      assertThat(of(spark, calls).tasks).hasValue(0);
    }

    @Override
    public void onTaskEnd(SparkListenerTaskEnd task) {
      tasks.incrementAndGet();
      if (task.taskInfo().failed()) {
        failedTasks.incrementAndGet();
      } else if (task.taskMetrics() != null) {
        shuffledBytes.addAndGet(task.taskMetrics().shuffleWriteMetrics().bytesWritten());
        resultBytes.addAndGet(task.taskMetrics().resultSize());
        shuffledRows.addAndGet(task.taskMetrics().shuffleWriteMetrics().recordsWritten());
      }
    }
  }
}
