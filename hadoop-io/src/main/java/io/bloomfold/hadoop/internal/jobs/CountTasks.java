package io.bloomfold.hadoop.internal.jobs;

import io.bloomfold.internal.sizing.KeyStats;
import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** The tasks that count keys, so that a filter can be sized for them. */
final class CountTasks {
  private CountTasks() {}

  static void configure(Job job) {
    job.setMapperClass(CountKeys.class);
    job.setReducerClass(Sum.class);
    job.setNumReduceTasks(1);
  }

  static final class CountKeys extends Mapper<NullWritable, long[], IntWritable, BytesWritable> {
    @Override
    public void run(Context task) throws IOException, InterruptedException {
      KeyStats stats = new KeyStats();
      while (task.nextKeyValue()) {
        stats.add(task.getCurrentValue());
      }
      task.write(new IntWritable(), new BytesWritable(stats.toBytes()));
    }
  }

  static final class Sum extends Reducer<IntWritable, BytesWritable, IntWritable, BytesWritable> {
    @Override
    protected void reduce(IntWritable key, Iterable<BytesWritable> counts, Context task)
        throws IOException, InterruptedException {
      KeyStats all = new KeyStats();
      counts.forEach(count -> all.merge(new KeyStats(count.getBytes())));
      task.write(key, new BytesWritable(all.toBytes()));
    }
  }
}
