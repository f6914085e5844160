package io.bloomfold.hadoop.internal.jobs;

import io.bloomfold.hadoop.internal.files.InputFiles;
import io.bloomfold.hadoop.internal.files.Locations;
import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.jspecify.annotations.Nullable;

/**
 * Reads keys as chunks of their values. A record for each key would spend more time in the
 * framework than in the filter.
 */
public final class KeyInputFormat extends FileInputFormat<NullWritable, long[]> {
  private static final String SOURCE = "bloomfold.keys.source";
  private static final String INPUTS = "bloomfold.keys.inputs";
  private static final int CHUNK = 1 << 15;

  static void configure(Job job, KeySource source, List<Path> inputs) {
    job.setInputFormatClass(KeyInputFormat.class);
    job.getConfiguration().setEnum(SOURCE, source);
    // Hadoop's own setting gives commas, and "${", a meaning. A URI's text has no line break.
    job.getConfiguration()
        .set(
            INPUTS,
            inputs.stream().map(path -> path.toUri().toString()).collect(Collectors.joining("\n")));
  }

  private static KeySource source(JobContext job) {
    return job.getConfiguration().getEnum(SOURCE, KeySource.TEXT_LINES);
  }

  @Override
  protected List<FileStatus> listStatus(JobContext job) throws IOException {
    Configuration conf = job.getConfiguration();
    Path[] paths =
        conf.getRaw(INPUTS).lines().map(uri -> new Path(URI.create(uri))).toArray(Path[]::new);
    TokenCache.obtainTokensForNamenodes(job.getCredentials(), paths, conf);
    return InputFiles.of(List.of(paths), conf).files().stream()
        .filter(file -> file.getLen() > 0)
        .toList();
  }

  @Override
  protected boolean isSplitable(JobContext job, Path file) {
    return source(job).canSplit(file);
  }

  @Override
  public RecordReader<NullWritable, long[]> createRecordReader(
      InputSplit split, TaskAttemptContext task) {
    return new ChunkReader((FileSplit) split, task);
  }

  private static final class ChunkReader extends RecordReader<NullWritable, long[]> {
    private final FileSplit split;
    private final TaskAttemptContext task;
    private @Nullable SplitKeys keys;
    private long[] chunk = new long[0];
    private boolean done;

    ChunkReader(FileSplit split, TaskAttemptContext task) {
      this.split = split;
      this.task = task;
    }

    @Override
    public void initialize(InputSplit same, TaskAttemptContext context) {}

    @Override
    public boolean nextKeyValue() throws IOException {
      long[] values = new long[CHUNK];
      int count = 0;
      try {
        keys = keys != null ? keys : source(task).open(split, task.getConfiguration());
        for (; count < CHUNK && !done && keys.next(); count++) {
          values[count] = keys.value();
        }
      } catch (IOException e) {
        throw Scratch.noted(task, e);
      } catch (RuntimeException e) {
        throw Scratch.noted(
            task,
            new IOException("cannot read " + Locations.display(split.getPath()) + ": " + e, e));
      }
      done = count < CHUNK;
      chunk = done ? Arrays.copyOf(values, count) : values;
      return count > 0;
    }

    @Override
    public NullWritable getCurrentKey() {
      return NullWritable.get();
    }

    @Override
    public long[] getCurrentValue() {
      return chunk;
    }

    @Override
    public float getProgress() {
      return done ? 1 : 0;
    }

    @Override
    public void close() throws IOException {
      if (keys != null) {
        keys.close();
      }
    }
  }
}
