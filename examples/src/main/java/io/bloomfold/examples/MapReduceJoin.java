package io.bloomfold.examples;

import io.bloomfold.hadoop.FilterJob;
import io.bloomfold.hadoop.FilterMapper;
import io.bloomfold.hadoop.HadoopFilters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.input.MultipleInputs;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/**
 * A reduce-side join of visits (URL, tab, visitor) to a watch list of URLs. One job builds a filter
 * of the list, and the join's mappers then drop the visits that cannot match.
 */
public final class MapReduceJoin {
  /**
   * Stands for an entry of the watch list. A visit's value starts with a tab, so it is never empty.
   */
  private static final Text WATCHED = new Text();

  private MapReduceJoin() {}

  public static void main(String[] arguments) throws Exception {
    Configuration conf = new Configuration();
    conf.setInt("mapreduce.client.completion.pollinterval", 100);
    Path visits = new Path("data/visits.tsv");
    Path watchList = new Path("data/watch-list.txt");
    Path output = new Path("target/joined-" + UUID.randomUUID());
    Counters counters = filteredJoin(conf, visits, watchList, output);
    System.out.println(
        counters.findCounter(TaskCounter.REDUCE_OUTPUT_RECORDS).getValue() + " visits matched");
    System.out.println(
        counters.findCounter(FilterMapper.Counter.DROPPED).getValue() + " skipped the shuffle");
  }

  /** Builds the filter, and joins through it. */
  public static Counters filteredJoin(Configuration conf, Path visits, Path watchList, Path output)
      throws Exception {
    Path filter = output.suffix(".bloom");
    HadoopFilters.save(FilterJob.ofLines(conf, watchList).bloom(0.01), filter, conf);

    Job job = Job.getInstance(conf, "filtered join");
    FilterMapper.setFilter(job, filter);
    MultipleInputs.addInputPath(job, visits, KeyValueTextInputFormat.class, FilteredVisits.class);
    return run(job, watchList, output);
  }

  /** The same join without a filter, for comparison. */
  public static Counters plainJoin(Configuration conf, Path visits, Path watchList, Path output)
      throws Exception {
    Job job = Job.getInstance(conf, "plain join");
    MultipleInputs.addInputPath(job, visits, KeyValueTextInputFormat.class, Visits.class);
    return run(job, watchList, output);
  }

  private static Counters run(Job job, Path watchList, Path output) throws Exception {
    job.setJarByClass(MapReduceJoin.class);
    MultipleInputs.addInputPath(job, watchList, TextInputFormat.class, WatchList.class);
    job.setReducerClass(Match.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    FileOutputFormat.setOutputPath(job, output);
    if (!job.waitForCompletion(false)) {
      throw new IOException("the join failed; see the job's log");
    }
    return job.getCounters();
  }

  static final class FilteredVisits extends FilterMapper<Text, Text, Text, Text> {
    @Override
    protected Object keyOf(Text url, Text visitor) {
      return url;
    }

    @Override
    protected void map(Text url, Text visitor, Context task)
        throws IOException, InterruptedException {
      task.write(url, new Text("\t" + visitor));
    }
  }

  static final class Visits extends Mapper<Text, Text, Text, Text> {
    @Override
    protected void map(Text url, Text visitor, Context task)
        throws IOException, InterruptedException {
      task.write(url, new Text("\t" + visitor));
    }
  }

  static final class WatchList extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    protected void map(LongWritable offset, Text url, Context task)
        throws IOException, InterruptedException {
      if (!url.toString().isBlank()) {
        task.write(url, WATCHED);
      }
    }
  }

  /** Checks the match itself, which is why a false positive changes nothing. */
  static final class Match extends Reducer<Text, Text, Text, Text> {
    @Override
    protected void reduce(Text url, Iterable<Text> values, Context task)
        throws IOException, InterruptedException {
      List<String> all = new ArrayList<>();
      values.forEach(value -> all.add(value.toString()));
      if (all.removeIf(String::isEmpty)) {
        for (String visitor : all) {
          task.write(url, new Text(visitor.substring(1)));
        }
      }
    }
  }
}
