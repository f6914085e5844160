package io.bloomfold.benchmarks.hadoop;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;
import org.apache.hadoop.util.bloom.BloomFilter;
import org.apache.hadoop.util.bloom.Key;
import org.apache.hadoop.util.hash.Hash;

/** The usual build with Hadoop's own filter: each mapper fills one, and a reducer ORs them. */
final class HadoopBloomJob {
  private static final String KEYS = "benchmark.keys";

  /** The textbook size for 1%. */
  private static final double BITS_PER_KEY = 9.6;

  private static final int HASHES = 7;

  private HadoopBloomJob() {}

  static BloomFilter create(long keys) {
    return new BloomFilter((int) (keys * BITS_PER_KEY), HASHES, Hash.MURMUR_HASH);
  }

  static Counters run(Configuration conf, Path input, long keys, Path output) throws Exception {
    Job job = Job.getInstance(conf);
    job.getConfiguration().setLong(KEYS, keys);
    FileInputFormat.addInputPath(job, input);
    job.setMapperClass(Fill.class);
    job.setReducerClass(Or.class);
    job.setNumReduceTasks(1);
    job.setOutputKeyClass(NullWritable.class);
    job.setOutputValueClass(BloomFilter.class);
    job.setOutputFormatClass(SequenceFileOutputFormat.class);
    FileOutputFormat.setOutputPath(job, output);
    if (!job.waitForCompletion(false)) {
      throw new IOException("Hadoop's build failed");
    }
    return job.getCounters();
  }

  static final class Fill extends Mapper<LongWritable, Text, NullWritable, BloomFilter> {
    @Override
    public void run(Context task) throws IOException, InterruptedException {
      BloomFilter filter = create(task.getConfiguration().getLong(KEYS, 0));
      while (task.nextKeyValue()) {
        filter.add(new Key(task.getCurrentValue().copyBytes()));
      }
      task.write(NullWritable.get(), filter);
    }
  }

  static final class Or extends Reducer<NullWritable, BloomFilter, NullWritable, BloomFilter> {
    @Override
    protected void reduce(NullWritable key, Iterable<BloomFilter> filters, Context task)
        throws IOException, InterruptedException {
      BloomFilter all = create(task.getConfiguration().getLong(KEYS, 0));
      filters.forEach(all::or);
      task.write(key, all);
    }
  }
}
