package io.bloomfold.hadoop.internal.jobs;

import io.bloomfold.hadoop.internal.files.Disk;
import io.bloomfold.hadoop.internal.files.Locations;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;

/**
 * A job's own directory, for its reducers' output and its tasks' errors. It is deleted afterwards.
 */
final class Scratch implements Closeable {
  private final Configuration conf;
  private final FileSystem system;
  private final Path directory;

  Scratch(Job job) throws IOException {
    conf = job.getConfiguration();
    directory =
        Locations.parse(conf.get("hadoop.tmp.dir") + "/bloomfold-" + UUID.randomUUID(), conf);
    system = directory.getFileSystem(conf);
    job.setOutputFormatClass(SequenceFileOutputFormat.class);
    FileOutputFormat.setOutputPath(job, new Path(directory, "output"));
  }

  /** Leaves a message for the client, which the local runner tells nothing about a failure. */
  static IOException noted(TaskAttemptContext task, IOException failure) {
    Path file =
        new Path(
            FileOutputFormat.getOutputPath(task).getParent(), "failure-" + task.getTaskAttemptID());
    try {
      Disk.writeText(
          file.getFileSystem(task.getConfiguration()), file, String.valueOf(failure.getMessage()));
    } catch (IOException e) {
      failure.addSuppressed(e);
    }
    return failure;
  }

  Optional<String> failure() throws IOException {
    FileStatus[] notes = list(directory, "failure-");
    return notes.length == 0
        ? Optional.empty()
        : Optional.of(Disk.readText(system, notes[0].getPath()));
  }

  /** Gives an action each value that the reducers wrote, in one object, and counts them. */
  long readOutput(Consumer<BytesWritable> action) throws IOException {
    BytesWritable value = new BytesWritable();
    long count = 0;
    for (FileStatus part : list(new Path(directory, "output"), "part-")) {
      try (SequenceFile.Reader reader =
          new SequenceFile.Reader(conf, SequenceFile.Reader.file(part.getPath()))) {
        for (; reader.next(new IntWritable(), value); count++) {
          action.accept(value);
        }
      }
    }
    return count;
  }

  private FileStatus[] list(Path parent, String prefix) throws IOException {
    system.mkdirs(directory);
    return system.listStatus(parent, file -> file.getName().startsWith(prefix));
  }

  @Override
  public void close() throws IOException {
    system.delete(directory, true);
  }
}
