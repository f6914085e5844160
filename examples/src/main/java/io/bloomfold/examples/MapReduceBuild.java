package io.bloomfold.examples;

import io.bloomfold.BloomFilter;
import io.bloomfold.hadoop.FilterJob;
import io.bloomfold.hadoop.HadoopFilters;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Builds a filter of a file's lines with MapReduce, and saves it. */
public final class MapReduceBuild {
  private MapReduceBuild() {}

  public static void main(String[] arguments) throws IOException {
    Configuration conf = new Configuration();
    conf.setInt("mapreduce.job.reduces", 2);
    FilterJob job = FilterJob.ofLines(conf, new Path("data/urls.txt"));
    BloomFilter urls = job.bloom(0.01);
    HadoopFilters.save(urls, new Path("target/urls.bloom"), conf);
    long lines = job.counters().findCounter(FilterJob.Counter.KEYS).getValue();
    System.out.println(lines + " lines went into " + urls.sizeInBytes() + " bytes");
  }
}
