package io.bloomfold.hadoop.internal.jobs;

import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.hadoop.internal.files.InputFiles;
import io.bloomfold.internal.build.Assembly;
import io.bloomfold.internal.build.Recipe;
import io.bloomfold.internal.sizing.KeyStats;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.jspecify.annotations.Nullable;

/** Runs jobs over one set of keys, and brings their results to the client. */
public final class KeyJobs {
  /** Hadoop's default of five seconds is longer than many a whole build. */
  private static final int MOST_POLL_MILLIS = 200;

  private final KeySource source;
  private final List<Path> inputs;
  private final Configuration conf;
  private final KeyType keyType;
  private @Nullable Counters counters;

  /** Finds and checks the input. */
  public KeyJobs(KeySource source, List<Path> inputs, Configuration conf) throws IOException {
    this.source = source;
    this.inputs = inputs;
    this.conf = conf;
    this.keyType = source.keyType(InputFiles.of(inputs, conf));
  }

  public KeyStats stats() throws IOException {
    Job job = job("count");
    CountTasks.configure(job);
    KeyStats all = new KeyStats();
    run(job, value -> all.merge(new KeyStats(value.getBytes())));
    return all;
  }

  public Filter build(Recipe recipe) throws IOException {
    Assembly assembly = new Assembly(recipe);
    Job job = job("build");
    job.setNumReduceTasks(Math.max(1, job.getNumReduceTasks()));
    BuildTasks.configure(job, recipe);
    counters = run(job, value -> assembly.add(BuildTasks.piece(value)));
    return assembly.finish(keyType);
  }

  public Counters counters() {
    if (counters == null) {
      throw new IllegalStateException("no filter has been built yet");
    }
    return counters;
  }

  private Job job(String step) throws IOException {
    Configuration own = new Configuration(conf);
    // A caller's settings may be those of its own job.
    Stream.of(
            MRJobConfig.COMBINE_CLASS_ATTR,
            MRJobConfig.COMBINER_GROUP_COMPARATOR_CLASS,
            MRJobConfig.GROUP_COMPARATOR_CLASS,
            MRJobConfig.KEY_COMPARATOR,
            MRJobConfig.MAP_OUTPUT_KEY_CLASS,
            MRJobConfig.MAP_OUTPUT_VALUE_CLASS,
            MRJobConfig.PARTITIONER_CLASS_ATTR,
            "mapreduce.output.basename")
        .forEach(own::unset);
    // A job that outlived a failed task would give a filter that lacks its keys.
    own.setInt(MRJobConfig.MAP_FAILURES_MAX_PERCENT, 0);
    own.setInt(MRJobConfig.REDUCE_FAILURES_MAXPERCENT, 0);
    String poll = Job.COMPLETION_POLL_INTERVAL_KEY;
    own.setInt(poll, Math.min(MOST_POLL_MILLIS, own.getInt(poll, MOST_POLL_MILLIS)));
    Job job = Job.getInstance(own, "bloomfold " + step);
    if (job.getJar() == null) {
      job.setJarByClass(KeyJobs.class);
    }
    job.setOutputKeyClass(IntWritable.class);
    job.setOutputValueClass(BytesWritable.class);
    KeyInputFormat.configure(job, source, inputs);
    return job;
  }

  private static Counters run(Job job, Consumer<BytesWritable> onValue) throws IOException {
    try (job;
        Scratch scratch = new Scratch(job)) {
      if (!job.waitForCompletion(false)) {
        throw new IOException(
            scratch
                .failure()
                .orElse(
                    "the job " + job.getJobID() + " failed: " + job.getStatus().getFailureInfo()));
      }
      Counters counters = job.getCounters();
      if (scratch.readOutput(onValue)
          != counters.findCounter(TaskCounter.REDUCE_OUTPUT_RECORDS).getValue()) {
        throw new IOException(
            "the client cannot see all that "
                + job.getJobID()
                + " wrote; use a shared file system");
      }
      return counters;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for " + job.getJobID());
    } catch (ClassNotFoundException e) {
      throw new IOException("a job's class is missing: " + e.getMessage(), e);
    }
  }
}
