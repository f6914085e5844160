package io.bloomfold.hadoop.internal.jobs;

import io.bloomfold.hadoop.FilterJob;
import io.bloomfold.internal.build.Assembly;
import io.bloomfold.internal.build.Emitter;
import io.bloomfold.internal.build.Recipe;
import io.bloomfold.internal.build.Shards;
import io.bloomfold.internal.format.Records;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Iterator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskInputOutputContext;

/**
 * The tasks of a build. Mappers emit pieces keyed by shard, and reducers merge them into slices.
 */
final class BuildTasks {
  private static final String RECIPE = "bloomfold.build.recipe";
  private static final String SLICES_PER_SHARD = "bloomfold.build.shard.slices";

  private BuildTasks() {}

  static void configure(Job job, Recipe recipe) {
    Configuration conf = job.getConfiguration();
    conf.setStrings(
        RECIPE, LongStream.of(recipe.toLongs()).mapToObj(Long::toString).toArray(String[]::new));
    conf.setInt(SLICES_PER_SHARD, Shards.of(recipe, job.getNumReduceTasks()).slicesPerShard());
    job.setMapperClass(Emit.class);
    job.setCombinerClass(Combine.class);
    job.setReducerClass(MergeSlices.class);
  }

  /** Returns a piece in a new array, so a reducer may keep it while Hadoop reuses the value. */
  static long[] piece(BytesWritable value) {
    long[] piece = new long[value.getLength() / Long.BYTES];
    ByteBuffer.wrap(value.getBytes()).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(piece);
    return piece;
  }

  private static BytesWritable bytes(long[] piece) {
    ByteBuffer bytes = Records.allocate(piece.length * Long.BYTES);
    bytes.asLongBuffer().put(piece);
    return new BytesWritable(bytes.array());
  }

  private static Shards shards(Configuration conf) {
    long[] recipe = Stream.of(conf.getStrings(RECIPE)).mapToLong(Long::parseLong).toArray();
    return new Shards(Recipe.ofLongs(recipe), Integer.parseInt(conf.get(SLICES_PER_SHARD)));
  }

  private static void write(
      Iterator<long[]> pieces,
      Shards shards,
      TaskInputOutputContext<?, ?, IntWritable, BytesWritable> task)
      throws IOException, InterruptedException {
    while (pieces.hasNext()) {
      long[] piece = pieces.next();
      task.write(new IntWritable(shards.shardOf(piece)), bytes(piece));
    }
  }

  private static Iterator<long[]> pieces(Iterable<BytesWritable> values) {
    return StreamSupport.stream(values.spliterator(), false).map(BuildTasks::piece).iterator();
  }

  static final class Emit extends Mapper<NullWritable, long[], IntWritable, BytesWritable> {
    @Override
    public void run(Context task) throws IOException, InterruptedException {
      Shards shards = shards(task.getConfiguration());
      int tasksInThisJvm = task.getConfiguration().getInt("mapreduce.local.map.tasks.maximum", 1);
      Emitter emitter = new Emitter(shards, Runtime.getRuntime().maxMemory() / 2 / tasksInThisJvm);
      while (task.nextKeyValue()) {
        task.getCounter(FilterJob.Counter.KEYS).increment(task.getCurrentValue().length);
        emitter.add(task.getCurrentValue());
        if (emitter.isFull()) {
          write(emitter.drain(), shards, task);
        }
      }
      write(emitter.drain(), shards, task);
    }
  }

  static final class Combine
      extends Reducer<IntWritable, BytesWritable, IntWritable, BytesWritable> {
    @Override
    protected void reduce(IntWritable shard, Iterable<BytesWritable> values, Context task)
        throws IOException, InterruptedException {
      Shards shards = shards(task.getConfiguration());
      write(shards.combine(shard.get(), pieces(values)), shards, task);
    }
  }

  static final class MergeSlices
      extends Reducer<IntWritable, BytesWritable, IntWritable, BytesWritable> {
    private double rate;

    @Override
    protected void reduce(IntWritable shard, Iterable<BytesWritable> values, Context task)
        throws IOException, InterruptedException {
      Shards shards = shards(task.getConfiguration());
      for (Iterator<long[]> slices = shards.merge(shard.get(), pieces(values));
          slices.hasNext(); ) {
        long[] slice = slices.next();
        Assembly.Share share = Assembly.shareOf(shards.recipe(), slice);
        rate += share.rate();
        task.getCounter(FilterJob.Counter.STUCK_COUNTERS).increment(share.stuckCounters());
        task.write(shard, bytes(slice));
      }
    }

    @Override
    protected void cleanup(Context task) {
      task.getCounter(FilterJob.Counter.FALSE_POSITIVES_PER_TRILLION)
          .increment(Math.round(rate * 1e12));
    }
  }
}
