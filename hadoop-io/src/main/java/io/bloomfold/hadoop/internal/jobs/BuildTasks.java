package io.bloomfold.hadoop.internal.jobs;

import io.bloomfold.OverflowPolicy;
import io.bloomfold.Shape;
import io.bloomfold.hadoop.FilterJob;
import io.bloomfold.internal.build.Assembly;
import io.bloomfold.internal.build.Emitter;
import io.bloomfold.internal.build.Recipe;
import io.bloomfold.internal.build.Shards;
import java.io.IOException;
import java.util.Iterator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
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
  private static final String SHARDS = "bloomfold.build.shards";

  private BuildTasks() {}

  static void configure(Job job, Recipe recipe) {
    Shards shards = Shards.of(recipe, job.getNumReduceTasks());
    Shape shape = recipe.shape();
    job.getConfiguration()
        .setStrings(
            SHARDS,
            LongStream.of(
                    shape.blocks(),
                    shape.rounds(),
                    shape.seed(),
                    recipe.width(),
                    shards.slicesPerShard())
                .mapToObj(Long::toString)
                .toArray(String[]::new));
    job.getConfiguration().setEnum(SHARDS + ".policy", recipe.policy());
    job.setMapperClass(Emit.class);
    job.setCombinerClass(Combine.class);
    job.setReducerClass(Merge.class);
    job.setOutputValueClass(PieceWritable.class);
  }

  private static Shards shards(Configuration conf) {
    long[] fields = Stream.of(conf.getStrings(SHARDS)).mapToLong(Long::parseLong).toArray();
    Shape shape = Shape.ofBlocks(0, fields[0], (int) fields[1]).withSeed(fields[2]);
    OverflowPolicy policy = conf.getEnum(SHARDS + ".policy", OverflowPolicy.STICK);
    return new Shards(new Recipe(shape, (int) fields[3], policy), (int) fields[4]);
  }

  private static void write(
      Iterator<long[]> pieces,
      Shards shards,
      TaskInputOutputContext<?, ?, IntWritable, PieceWritable> task)
      throws IOException, InterruptedException {
    while (pieces.hasNext()) {
      long[] piece = pieces.next();
      task.write(new IntWritable(shards.shardOf(piece)), new PieceWritable().set(piece));
    }
  }

  private static Iterator<long[]> pieces(Iterable<PieceWritable> values) {
    return StreamSupport.stream(values.spliterator(), false).map(PieceWritable::get).iterator();
  }

  static final class Emit extends Mapper<NullWritable, long[], IntWritable, PieceWritable> {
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
      extends Reducer<IntWritable, PieceWritable, IntWritable, PieceWritable> {
    @Override
    protected void reduce(IntWritable shard, Iterable<PieceWritable> values, Context task)
        throws IOException, InterruptedException {
      Shards shards = shards(task.getConfiguration());
      write(shards.combine(shard.get(), pieces(values)), shards, task);
    }
  }

  static final class Merge extends Reducer<IntWritable, PieceWritable, IntWritable, PieceWritable> {
    private double rate;

    @Override
    protected void reduce(IntWritable shard, Iterable<PieceWritable> values, Context task)
        throws IOException, InterruptedException {
      Shards shards = shards(task.getConfiguration());
      for (Iterator<long[]> slices = shards.merge(shard.get(), pieces(values));
          slices.hasNext(); ) {
        long[] slice = slices.next();
        Assembly.Share share = Assembly.shareOf(shards.recipe(), slice);
        rate += share.rate();
        task.getCounter(FilterJob.Counter.STUCK_COUNTERS).increment(share.stuckCounters());
        task.write(shard, new PieceWritable().set(slice));
      }
    }

    @Override
    protected void cleanup(Context task) {
      task.getCounter(FilterJob.Counter.FALSE_POSITIVES_PER_TRILLION)
          .increment(Math.round(rate * 1e12));
    }
  }
}
