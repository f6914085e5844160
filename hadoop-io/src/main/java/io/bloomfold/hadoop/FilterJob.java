package io.bloomfold.hadoop;

import io.bloomfold.BloomFilter;
import io.bloomfold.CounterOverflowException;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.OverflowPolicy;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.hadoop.internal.jobs.KeyJobs;
import io.bloomfold.hadoop.internal.jobs.KeySource;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.Health;
import io.bloomfold.internal.build.Recipe;
import io.bloomfold.internal.sizing.KeyStats;
import io.bloomfold.internal.sizing.Require;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Counters;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Builds filters with MapReduce. A plain or counting filter built here equals one of the same shape
 * and keys built in a single JVM. {@code mapreduce.job.reduces} sets the number of reducers.
 *
 * <p>A build with a {@link Shape} is one job. The others first run a job that counts the keys. An
 * input is a file, a directory or a glob. Where a task fails on one, the {@link IOException} names
 * the file and the cause.
 */
public final class FilterJob {
  private static final Logger LOG = LoggerFactory.getLogger(FilterJob.class);

  private final KeyJobs jobs;

  /** The counters that a build adds to Hadoop's own. */
  public enum Counter {
    /** The keys read, with repeats. */
    KEYS,
    /** The counters of a counting filter that have overflowed. */
    STUCK_COUNTERS,
    /** The resulting false-positive rate, times 10^12. */
    FALSE_POSITIVES_PER_TRILLION
  }

  private FilterJob(KeySource source, Configuration conf, Path... inputs) throws IOException {
    jobs = new KeyJobs(source, List.of(inputs), conf);
  }

  /** Takes each line as a key, under the command line's rules for line files. */
  public static FilterJob ofLines(Configuration conf, Path... inputs) throws IOException {
    return new FilterJob(KeySource.TEXT_LINES, conf, inputs);
  }

  /** Takes each line as a 64-bit integer. */
  public static FilterJob ofIntegerLines(Configuration conf, Path... inputs) throws IOException {
    return new FilterJob(KeySource.INTEGER_LINES, conf, inputs);
  }

  /**
   * Takes the keys of sequence files: {@code Text} or {@code BytesWritable}, or else {@code
   * IntWritable} or {@code LongWritable}.
   */
  public static FilterJob ofSequenceFiles(Configuration conf, Path... inputs) throws IOException {
    return new FilterJob(KeySource.SEQUENCE_FILES, conf, inputs);
  }

  /** Builds a filter that keeps the rate {@code fpp}, sized for the distinct keys. */
  public BloomFilter bloom(double fpp) throws IOException {
    return bloom(fitted(fpp));
  }

  /** Builds a filter of a given shape. It logs a warning if the keys overfill it. */
  public BloomFilter bloom(Shape shape) throws IOException {
    return (BloomFilter) build(Recipe.plain(shape));
  }

  /** Builds a counting filter sized for the distinct keys, with 4-bit counters that stick. */
  public CountingBloomFilter counting(double fpp) throws IOException {
    return counting(fpp, 4, OverflowPolicy.STICK);
  }

  /** Builds a counting filter sized for the distinct keys. Every record counts. */
  public CountingBloomFilter counting(double fpp, int counterBits, OverflowPolicy policy)
      throws IOException {
    // Bad settings are refused before the job that counts the keys.
    Require.counterBits(counterBits);
    Objects.requireNonNull(policy);
    return counting(fitted(fpp), counterBits, policy);
  }

  /**
   * Builds a counting filter of a given shape. Every record counts.
   *
   * @throws CounterOverflowException if a counter is too small under {@link OverflowPolicy#THROW}
   */
  public CountingBloomFilter counting(Shape shape, int counterBits, OverflowPolicy policy)
      throws IOException {
    return (CountingBloomFilter) build(Recipe.counting(shape, counterBits, policy));
  }

  /** Builds a scalable filter that starts with room for just these keys. */
  public ScalableBloomFilter scalable(double fpp) throws IOException {
    return scalable(ScalableBloomFilter.builder(1, Require.rate(fpp)));
  }

  /**
   * Builds a scalable filter with the builder's settings. It starts with room for the builder's
   * initial keys, or for these keys if they are more.
   */
  public ScalableBloomFilter scalable(ScalableBloomFilter.Builder settings) throws IOException {
    KeyStats stats = jobs.stats();
    return Access.get().scalable(settings, stats, bloom(Access.get().firstStage(settings, stats)));
  }

  /**
   * Returns the counters of the last job, among them each {@link Counter}.
   *
   * @throws IllegalStateException if no filter has been built
   */
  public Counters counters() {
    return jobs.counters();
  }

  private Shape fitted(double fpp) throws IOException {
    double rate = Require.rate(fpp);
    return Shape.of(jobs.stats().distinctBound(), rate);
  }

  private Filter build(Recipe recipe) throws IOException {
    Filter filter = jobs.build(recipe);
    Health.warnings(filter).forEach(LOG::warn);
    return filter;
  }
}
