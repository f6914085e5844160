package io.bloomfold.hadoop;

import io.bloomfold.Filter;
import io.bloomfold.hadoop.internal.jobs.CachedFilter;
import io.bloomfold.hadoop.internal.jobs.RecordKey;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.jspecify.annotations.Nullable;

/**
 * A mapper that drops the records whose keys are certainly not in a filter, and gives the rest to
 * {@code map}. Name the filter with {@link #setFilter}. It travels in the distributed cache, and a
 * JVM loads it once for all of its tasks.
 *
 * @param <K> the input's key
 * @param <V> the input's value
 * @param <L> the output's key
 * @param <W> the output's value
 */
public abstract class FilterMapper<K, V, L, W> extends Mapper<K, V, L, W> {
  /** The counters that this mapper adds to Hadoop's own. */
  public enum Counter {
    /** The records given to {@code map}. */
    PASSED,
    /** The records whose keys were null or certainly absent. */
    DROPPED
  }

  /** For subclasses. */
  protected FilterMapper() {}

  /**
   * Verifies a filter file, and adds it to a job. Do not replace the file while the job runs.
   *
   * @throws IOException if it is missing or damaged
   */
  public static void setFilter(Job job, Path file) throws IOException {
    HadoopFilters.load(file, job.getConfiguration());
    CachedFilter.add(job, file);
  }

  /**
   * Returns what to look up for a record, or null to drop it. That is a {@code Text}, {@code
   * BytesWritable}, {@code IntWritable} or {@code LongWritable}, or text, a byte array or a boxed
   * integer. A key of a type that the filter does not hold fails the task.
   */
  protected abstract @Nullable Object keyOf(K key, V value) throws IOException;

  @Override
  public final void run(Context context) throws IOException, InterruptedException {
    Filter filter = CachedFilter.get(context);
    org.apache.hadoop.mapreduce.Counter passed = context.getCounter(Counter.PASSED);
    org.apache.hadoop.mapreduce.Counter dropped = context.getCounter(Counter.DROPPED);
    Class<?> checked = null;
    setup(context);
    try {
      while (context.nextKeyValue()) {
        Object key = keyOf(context.getCurrentKey(), context.getCurrentValue());
        if (key != null && key.getClass() != checked) {
          checked = key.getClass();
          filter.keyType().requireCompatible(RecordKey.type(checked));
        }
        if (key != null && filter.mightContain(RecordKey.value(key))) {
          passed.increment(1);
          map(context.getCurrentKey(), context.getCurrentValue(), context);
        } else {
          dropped.increment(1);
        }
      }
    } finally {
      cleanup(context);
    }
  }
}
