package io.bloomfold.benchmarks.hadoop;

import static java.util.Objects.requireNonNull;

import io.bloomfold.Shape;
import io.bloomfold.benchmarks.data.Urls;
import io.bloomfold.benchmarks.data.Workspace;
import io.bloomfold.benchmarks.report.Samples;
import io.bloomfold.benchmarks.report.Table;
import io.bloomfold.examples.MapReduceJoin;
import io.bloomfold.hadoop.FilterJob;
import io.bloomfold.hadoop.HadoopFilters;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;

/** Jobs on 20M URLs, on the local runner with two tasks at a time and splits of 128 MiB. */
public final class MapReduceBenchmark {
  private static final long KEYS = Urls.CRAWL_ROWS;

  /** Each watched URL has this many visits, and together they are 5% of all. */
  private static final int VISITS_PER_URL = 4;

  private final Workspace workspace;
  private final Configuration conf = new Configuration();

  /** Runs a job that writes to a new path. */
  private interface Contender {
    Counters run(Path output) throws Exception;
  }

  private MapReduceBenchmark(Workspace workspace) {
    this.workspace = workspace;
    conf.set("hadoop.tmp.dir", workspace.resolve("tmp").toString());
    conf.setInt("mapreduce.client.completion.pollinterval", 50);
    conf.setInt("mapreduce.local.map.tasks.maximum", 2);
    conf.setInt("mapreduce.local.reduce.tasks.maximum", 2);
    conf.setInt("mapreduce.job.reduces", 2);
    conf.setLong("mapreduce.reduce.memory.totalbytes", 1 << 30);
    conf.setLong(FileInputFormat.SPLIT_MINSIZE, 128 << 20);
  }

  public static void run(int rounds) throws Exception {
    try (Workspace workspace = new Workspace()) {
      MapReduceBenchmark benchmark = new MapReduceBenchmark(workspace);
      benchmark.build(rounds);
      benchmark.join();
    }
  }

  private void build(int rounds) throws Exception {
    Path urls = lines("urls", KEYS, Urls::of);
    Map<String, Contender> jobs = new LinkedHashMap<>();
    jobs.put("`FilterJob`, count given", output -> build(urls, output, true));
    jobs.put("`FilterJob`, sizing itself", output -> build(urls, output, false));
    jobs.put("with Hadoop's `BloomFilter`", output -> HadoopBloomJob.run(conf, urls, KEYS, output));
    race("MapReduce build: 20M URLs at 1%", jobs, rounds);
  }

  private Counters build(Path urls, Path output, boolean sized) throws IOException {
    FilterJob job = FilterJob.ofLines(conf, urls);
    HadoopFilters.save(sized ? job.bloom(Shape.of(KEYS, 0.01)) : job.bloom(0.01), output, conf);
    return job.counters();
  }

  /** One round, since the figure that matters is the bytes, which do not vary. */
  private void join() throws Exception {
    long urls = KEYS / VISITS_PER_URL;
    Path visits = lines("visits", KEYS, row -> Urls.of(row % urls) + "\t" + row);
    Path watched = lines("watched", urls / 20, row -> Urls.of(20 * row));
    Map<String, Contender> jobs = new LinkedHashMap<>();
    jobs.put(
        "filtered, with the filter's build",
        output -> MapReduceJoin.filteredJoin(conf, visits, watched, output));
    jobs.put("unfiltered", output -> MapReduceJoin.plainJoin(conf, visits, watched, output));
    race("MapReduce join: 20M visits to 250,000 URLs, 5% match", jobs, 1);
  }

  private void race(String title, Map<String, Contender> jobs, int rounds) throws Exception {
    Map<String, Samples> seconds = new LinkedHashMap<>();
    Map<String, Counters> counters = new HashMap<>();
    for (int round = 0; round < rounds; round++) {
      for (Map.Entry<String, Contender> job : jobs.entrySet()) {
        Path output = new Path(workspace.resolve(UUID.randomUUID().toString()).toUri());
        long start = System.nanoTime();
        counters.put(job.getKey(), job.getValue().run(output));
        seconds
            .computeIfAbsent(job.getKey(), name -> new Samples())
            .add((System.nanoTime() - start) / 1e9);
      }
    }
    Table.start(title, "Job", "Seconds", "Ratio", "Shuffled, MB", "Records out");
    Samples first = seconds.values().iterator().next();
    seconds.forEach(
        (name, time) -> {
          Counters counted = requireNonNull(counters.get(name));
          Table.row(
              name,
              time.toString(),
              time.ratioTo(first),
              Table.number(
                  counted.findCounter(TaskCounter.REDUCE_SHUFFLE_BYTES).getValue() / 1e6, 0),
              "" + counted.findCounter(TaskCounter.REDUCE_OUTPUT_RECORDS).getValue());
        });
  }

  private Path lines(String name, long count, LongFunction<String> line) throws IOException {
    Iterable<String> lines = () -> LongStream.range(0, count).mapToObj(line).iterator();
    return new Path(Files.write(workspace.resolve(name), lines).toUri());
  }
}
