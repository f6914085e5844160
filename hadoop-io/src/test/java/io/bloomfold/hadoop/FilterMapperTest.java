package io.bloomfold.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.bloomfold.BloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.hadoop.internal.jobs.CachedFilter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FilterMapperTest {
  @TempDir private File folder;

  static final class Lines extends FilterMapper<LongWritable, Text, LongWritable, Text> {
    @Override
    protected Object keyOf(LongWritable offset, Text line) {
      return line;
    }
  }

  private Job job(Filter filter, String output) throws IOException {
    Configuration conf = FilterJobTest.localJobs(folder);
    conf.setLong(FileInputFormat.SPLIT_MAXSIZE, 1000);
    Files.write(
        folder.toPath().resolve("input"), IntStream.range(0, 1000).mapToObj(i -> "" + i).toList());
    Path file = new Path(folder + "/my filter");
    HadoopFilters.save(filter, file, conf);
    Job job = Job.getInstance(conf);
    FilterMapper.setFilter(job, file);
    job.setMapperClass(Lines.class);
    FileInputFormat.addInputPath(job, new Path(folder + "/input"));
    FileOutputFormat.setOutputPath(job, new Path(folder + "/" + output));
    return job;
  }

  @Test
  void eachJobLoadsItsOwnFilterOnceForAllOfItsMappers() throws Exception {
    BloomFilter filter = BloomFilter.create(100, 1e-9);
    for (int keys = 1; keys <= 2; keys++) {
      filter.add("99" + keys);
      Job job = job(filter, "output" + keys);
      assertThat(job.waitForCompletion(false)).isTrue();
      Counters counters = job.getCounters();
      assertThat(counters.findCounter(TaskCounter.REDUCE_OUTPUT_RECORDS).getValue())
          .isEqualTo(keys);
      assertThat(counters.findCounter(FilterMapper.Counter.DROPPED).getValue())
          .isEqualTo(1000 - keys);
      assertThat(counters.findCounter(CachedFilter.Counter.FILTER_LOADS).getValue()).isOne();
      assertThat(counters.findCounter(TaskCounter.SHUFFLED_MAPS).getValue()).isGreaterThan(3);
    }
  }

  @Test
  void aFilterOfAnotherKeyTypeFailsTheJobAndAMissingOneItsSetup() throws Exception {
    BloomFilter integers = BloomFilter.create(100, 0.01);
    integers.add(7);
    Job job = job(integers, "output");
    assertThatIOException()
        .isThrownBy(() -> FilterMapper.setFilter(job, new Path(folder + "/input")))
        .withMessageContaining("input: not a Bloomfold filter");
    assertThat(job.waitForCompletion(false)).isFalse();
  }
}
