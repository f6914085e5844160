package io.bloomfold.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.bloomfold.BloomFilter;
import io.bloomfold.CounterOverflowException;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.OverflowPolicy;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.util.ToolRunner;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Real jobs on the local runner, with several mappers and reducers. */
class FilterJobTest {
  private static final int KEYS = 300_000;

  @TempDir private File folder;
  private Configuration conf;
  private SequenceFile.CompressionType compression = SequenceFile.CompressionType.NONE;

  static Configuration localJobs(File folder) {
    Configuration conf = new Configuration();
    conf.set("hadoop.tmp.dir", folder + "/tmp");
    conf.set("mapreduce.jobtracker.staging.root.dir", folder + "/staging");
    conf.setInt("mapreduce.client.completion.pollinterval", 20);
    conf.setInt("mapreduce.task.io.sort.mb", 8);
    conf.setInt("mapreduce.local.map.tasks.maximum", 2);
    conf.setInt("mapreduce.job.reduces", 3);
    return conf;
  }

  @BeforeEach
  void configure() {
    conf = localJobs(folder);
  }

  private static String[] keys() {
    return IntStream.range(0, KEYS)
        .mapToObj(i -> i % 5000 == 0 ? "hot" : "é" + i)
        .toArray(String[]::new);
  }

  private Path file(String name, String content) throws IOException {
    return new Path(Files.writeString(folder.toPath().resolve(name), content).toUri());
  }

  /** Cuts a file of the keys, as Windows saves it, among about this many mappers. */
  private FilterJob lines(int mappers) throws IOException {
    conf.setLong(FileInputFormat.SPLIT_MAXSIZE, 9L * KEYS / mappers);
    return FilterJob.ofLines(
        conf, file("_keys,[1].txt", "\uFEFF" + String.join("\r\n\r\n", keys())));
  }

  private Path sequenceFile(String name, List<? extends Writable> keys) throws IOException {
    Path file = new Path(folder + "/" + name);
    try (SequenceFile.Writer writer =
        SequenceFile.createWriter(
            conf,
            SequenceFile.Writer.file(file),
            SequenceFile.Writer.keyClass(keys.get(0).getClass()),
            SequenceFile.Writer.valueClass(NullWritable.class),
            SequenceFile.Writer.compression(compression))) {
      for (Writable key : keys) {
        writer.append(key, NullWritable.get());
      }
    }
    return file;
  }

  private static long counter(FilterJob job, Enum<?> counter) {
    return job.counters().findCounter(counter).getValue();
  }

  /** Few mappers emit slices, and many emit hashes. */
  @ParameterizedTest
  @CsvSource({"2, 0.01", "12, 1e-6"})
  void aPlainFilterHasTheSequentialBitsAndItsCountersTellItsRate(int mappers, double fpp)
      throws IOException {
    FilterJob job = lines(mappers);
    BloomFilter built = job.bloom(fpp);
    BloomFilter expected = BloomFilter.create(built.shape());
    expected.addAll(keys());
    assertThat(built).isEqualTo(expected);
    assertThat(built.shape().expectedKeys()).isBetween(KEYS - 60L, (long) KEYS);
    assertThat(counter(job, FilterJob.Counter.KEYS)).isEqualTo(KEYS);
    assertThat(counter(job, FilterJob.Counter.FALSE_POSITIVES_PER_TRILLION) / 1e12)
        .isCloseTo(built.expectedFpp(), within(fpp / 50));
    assertThat(new File(folder, "tmp").list((parent, name) -> name.startsWith("bloomfold")))
        .isEmpty();
  }

  /**
   * Hadoop skips the combiner for a record over its buffer's soft limit, and repeats it after
   * spills.
   */
  @ParameterizedTest
  @CsvSource({"100, 100", "1, 100", "1, 1"})
  void countersAreTheSequentialOnesHoweverOftenTheCombinerRuns(
      int bufferMegabytes, int spillsForAnotherRun) throws IOException {
    conf.setInt("mapreduce.task.io.sort.mb", bufferMegabytes);
    conf.setInt("mapreduce.map.combine.minspills", spillsForAnotherRun);
    Shape shape = Shape.of(KEYS, 1e-4).withSeed(-5);
    CountingBloomFilter expected = CountingBloomFilter.create(shape, 4, OverflowPolicy.STICK);
    expected.addAll(keys());
    FilterJob job = lines(2);
    assertThat(job.counting(shape, 4, OverflowPolicy.STICK)).isEqualTo(expected);
    assertThat(counter(job, FilterJob.Counter.STUCK_COUNTERS))
        .isEqualTo(expected.stuckCounters())
        .isPositive();
    assertThat(
            counter(job, TaskCounter.COMBINE_INPUT_RECORDS)
                > counter(job, TaskCounter.MAP_OUTPUT_RECORDS))
        .isEqualTo(spillsForAnotherRun == 1);
  }

  @Test
  void aCounterThatMayNotStickFailsTheBuild() {
    assertThatThrownBy(() -> lines(3).counting(Shape.of(KEYS, 0.01), 4, OverflowPolicy.THROW))
        .isInstanceOf(CounterOverflowException.class);
  }

  @Test
  void aScalableFilterKeepsItsRateAndGoesOnGrowing() throws IOException {
    ScalableBloomFilter filter = lines(3).scalable(ScalableBloomFilter.builder(10, 0.01));
    IntStream.range(0, 2 * KEYS).forEach(i -> filter.add("later" + i));
    assertThat(Stream.of(keys()).allMatch(filter::mightContain)).isTrue();
    assertThat(IntStream.range(0, 200_000).filter(i -> filter.mightContain("absent" + i)).count())
        .isLessThan(2000);
  }

  @Test
  void writableKeysAreTheKeysOfTheCore() throws IOException {
    Shape shape = Shape.of(10, 1e-6);
    BloomFilter texts = BloomFilter.create(shape);
    texts.addAll(new String[] {"a long key", "é", "", "bytes"});
    Path text = sequenceFile("text", List.of(new Text("a long key"), new Text("é"), new Text()));
    Path bytes =
        sequenceFile(
            "bytes", List.of(new BytesWritable("bytes".getBytes(UTF_8)), new BytesWritable()));
    assertThat(FilterJob.ofSequenceFiles(conf, text, bytes).bloom(shape)).isEqualTo(texts);

    BloomFilter integers = BloomFilter.create(shape);
    integers.addAll(new long[] {-1, 1L << 40});
    Path ints = sequenceFile("ints", List.of(new IntWritable(-1)));
    Path longs = sequenceFile("longs", List.of(new LongWritable(1L << 40)));
    assertThat(FilterJob.ofSequenceFiles(conf, ints, longs).bloom(shape)).isEqualTo(integers);
    assertThat(FilterJob.ofIntegerLines(conf, file("lines", "-1\n1099511627776")).bloom(shape))
        .isEqualTo(integers);
    assertThatIOException()
        .isThrownBy(() -> FilterJob.ofSequenceFiles(conf, text, ints))
        .withMessageContainingAll("ints", "never match");
  }

  @Test
  void anEmptyInputGivesAnEmptyFilter() throws IOException {
    assertThat(FilterJob.ofLines(conf, file("empty", "")).bloom(0.01))
        .isEqualTo(BloomFilter.create(0, 0.01));
  }

  @Test
  void aFailureNamesThePathAndTheCause() throws IOException {
    Shape shape = Shape.of(10, 0.01);
    assertThatIOException()
        .isThrownBy(() -> FilterJob.ofLines(conf, new Path(folder + "/none")))
        .withMessageContaining("none: no such file");
    assertThatIOException()
        .isThrownBy(() -> FilterJob.ofLines(conf, file("wide", "a\0b\0")).bloom(shape))
        .withMessageContainingAll("wide", "UTF-16");
    assertThatIOException()
        .isThrownBy(() -> FilterJob.ofSequenceFiles(conf, file("text", "some lines\n")))
        .withMessageContainingAll("text", "not a SequenceFile");
  }

  @ParameterizedTest
  @EnumSource(SequenceFile.CompressionType.class)
  void aSequenceFileIsReadOnceInAnySplitsAndRefusedIfCutShort(SequenceFile.CompressionType type)
      throws IOException {
    compression = type;
    conf.setInt("io.seqfile.compress.blocksize", 20_000);
    conf.setLong(
        FileInputFormat.SPLIT_MAXSIZE,
        type == SequenceFile.CompressionType.BLOCK ? 15_000 : 150_000);
    // Settings of the caller's own job.
    conf.set("mapreduce.output.basename", "mine");
    conf.setClass(MRJobConfig.MAP_OUTPUT_KEY_CLASS, Text.class, Object.class);
    Shape shape = Shape.of(30_000, 0.01);
    Path cut =
        sequenceFile("cut", LongStream.range(0, 30_000).mapToObj(LongWritable::new).toList());
    CountingBloomFilter expected = CountingBloomFilter.create(shape, 4, OverflowPolicy.STICK);
    expected.addAll(LongStream.range(0, 30_000).toArray());
    assertThat(FilterJob.ofSequenceFiles(conf, cut).counting(shape, 4, OverflowPolicy.STICK))
        .isEqualTo(expected);
    Files.delete(folder.toPath().resolve(".cut.crc"));
    try (RandomAccessFile file = new RandomAccessFile(new File(folder, "cut"), "rw")) {
      file.setLength(file.length() - 501);
    }
    assertThatIOException()
        .isThrownBy(() -> FilterJob.ofSequenceFiles(conf, cut).bloom(shape))
        .withMessageContainingAll("/cut", "cut short");
  }

  @Test
  void theToolTakesHadoopsOptionsAndThenItsOwn() throws Exception {
    String keys = file("keys", "1\n2\n2\n").toString();
    String out = folder + "/out.bloom";
    assertThat(
            tool(
                "-D",
                "mapreduce.job.reduces=2",
                keys,
                "-o",
                out,
                "--kind",
                "counting",
                "--integers",
                "--expected",
                "1e3"))
        .isZero();
    assertThat(CountingBloomFilter.load(Paths.get(out)).count(2)).isEqualTo(2);
    assertThat(tool(keys, "-o", out, "--fpp", "2")).isEqualTo(2);
    assertThat(tool(out, "-o", keys)).isOne();
    assertThat(new File(folder, "keys")).hasContent("1\n2\n2\n");
  }

  private int tool(String... arguments) throws Exception {
    return ToolRunner.run(conf, new BuildFilterTool(), arguments);
  }
}
