package io.bloomfold.benchmarks.spark;

import io.bloomfold.benchmarks.report.Samples;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** A Spark job, and what it took each time: seconds and megabytes. */
public final class Job {
  final String title;
  final boolean checked;
  public final Samples seconds = new Samples();
  public final Samples shuffled = new Samples();
  final Samples returned = new Samples();

  /** The peak of what outlives young collections, with its garbage: a bound on the job's need. */
  final Samples heap = new Samples();

  private final Runnable preparation;
  private final Supplier<?> work;

  public Job(String title, Runnable preparation, Supplier<?> work, boolean checked) {
    this.title = title;
    this.preparation = preparation;
    this.work = work;
    this.checked = checked;
  }

  Object runUntimed() {
    preparation.run();
    return work.get();
  }

  public Object measure(SparkContext context) throws TimeoutException {
    preparation.run();
    // Lets Spark delete the last job's shuffle files before the clock starts.
    System.gc();
    context.listenerBus().waitUntilEmpty();
    List<MemoryPoolMXBean> old =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
            .toList();
    old.forEach(MemoryPoolMXBean::resetPeakUsage);
    Traffic traffic = new Traffic();
    context.addSparkListener(traffic);
    long start = System.nanoTime();
    Object result = work.get();
    seconds.add((System.nanoTime() - start) / 1e9);
    context.listenerBus().waitUntilEmpty();
    context.removeSparkListener(traffic);
    shuffled.add(traffic.shuffled.get() / 1e6);
    returned.add(traffic.returned.get() / 1e6);
    heap.add(old.stream().mapToLong(pool -> pool.getPeakUsage().getUsed()).sum() / 1e6);
    return result;
  }

  private static final class Traffic extends SparkListener {
    final AtomicLong shuffled = new AtomicLong();
    final AtomicLong returned = new AtomicLong();

    @Override
    public void onTaskEnd(SparkListenerTaskEnd task) {
      // A task of a stage that adaptive execution has cancelled may have no metrics.
      if (task.taskMetrics() != null) {
        shuffled.addAndGet(task.taskMetrics().shuffleWriteMetrics().bytesWritten());
        returned.addAndGet(task.taskMetrics().resultSize());
      }
    }
  }
}
