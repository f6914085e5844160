package io.bloomfold.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.BloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.KeyHash;
import io.bloomfold.KeyType;
import io.bloomfold.hadoop.BuildFilterTool;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.FilterBytes;
import io.bloomfold.spark.BloomfoldExtensions;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.util.ToolRunner;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The core, the command line, Spark and MapReduce write the same files, here on a real HDFS. */
@Tag("slow")
class OneFilterTest {
  private static final List<String> KEYS =
      IntStream.range(0, 3000).mapToObj(i -> "https://é.example/" + i % 2900).toList();
  private static MiniDFSCluster cluster;

  @TempDir private static Path folder;

  @BeforeAll
  static void start() throws IOException {
    cluster =
        new MiniDFSCluster.Builder(new Configuration(), folder.resolve("hdfs").toFile()).build();
    try (OutputStream out =
        cluster.getFileSystem().create(new org.apache.hadoop.fs.Path("/in/keys.txt"))) {
      out.write(String.join("\n", KEYS).getBytes(UTF_8));
    }
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  private static String hdfs(String path) {
    return cluster.getURI() + path;
  }

  private static byte[] bytes(String uri) throws IOException {
    try (InputStream in = cluster.getFileSystem().open(new org.apache.hadoop.fs.Path(uri))) {
      return in.readAllBytes();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "counting"})
  void everyBuilderWritesTheSameBytesAndEachProbesTheOthers(String kind) throws Exception {
    Filter core =
        kind.equals("plain")
            ? BloomFilter.create(5000, 0.01)
            : CountingBloomFilter.create(5000, 0.01);
    Access.get().addAll(core, KEYS.stream().mapToLong(KeyHash::of).toArray(), KeyType.BYTES);
    String in = hdfs("/in");
    Run.of("build", in, "--kind", kind, "--expected", 5000, "-o", hdfs("/cli")).succeeded();
    Run.of(
            "build",
            in,
            "--kind",
            kind,
            "--expected",
            5000,
            "-o",
            hdfs("/spark"),
            "--master",
            "local[2]")
        .succeeded();
    String[] arguments = {in, "--kind", kind, "--expected", "5000", "-o", hdfs("/mapreduce")};
    assertThat(ToolRunner.run(new BuildFilterTool(), arguments)).isZero();
    for (String file : List.of("/cli", "/spark", "/mapreduce")) {
      assertThat(bytes(hdfs(file))).as(file).isEqualTo(FilterBytes.of(core));
    }
    assertThat(Run.of("query", hdfs("/spark"), in).succeeded().out()).hasLineCount(KEYS.size());
    try (SparkSession spark = TableCommandsTest.spark()) {
      BloomfoldExtensions.register(spark);
      assertThat(
              spark
                  .read()
                  .text(in)
                  .where("bloomfold_might_contain('" + hdfs("/mapreduce") + "', value)")
                  .count())
          .isEqualTo(KEYS.size());
    }
  }

  @Test
  void everyCommandTakesUris() throws IOException {
    String filter = hdfs("/counting");
    Run.withInput("a\n", "build", "--kind", "counting", "--expected", 99, "-o", filter).succeeded();
    Run.withInput("b\nc\n", "add", filter).succeeded();
    Run.withInput("a\n", "remove", filter).succeeded();
    Run.of("merge", filter, filter, "-o", folder.resolve("merged").toUri()).succeeded();
    assertThat(CountingBloomFilter.load(folder.resolve("merged")).count("b")).isEqualTo(2);
    Run.withInput(Run.of("export", filter).succeeded().out(), "import", "-o", hdfs("/copy"))
        .succeeded();
    assertThat(Run.withInput("a\nb\n", "query", hdfs("/copy")).succeeded().out()).isEqualTo("b\n");
    Run.of("dedup", hdfs("/in/*.txt"), "-o", hdfs("/unique"), "--state", hdfs("/seen")).succeeded();
    assertThat(Run.of("dedup", hdfs("/in"), "-o", "-", "--state", hdfs("/seen")).succeeded().out())
        .isEmpty();
    assertThat(Run.of("uniq", hdfs("/unique")).succeeded().out()).hasLineCount(2900);

    Run.withInput("a\n", "build", "--kind", "counting", "--expected", 9999, "-o", hdfs("/larger"))
        .succeeded();
    Run.of("merge", filter, hdfs("/larger"), "-o", filter)
        .failed(1, "/larger: cannot merge: sizes");
    Run.of("inspect", hdfs("/none")).failed(1, "/none: no such file");
    Run.of("inspect", hdfs("/in/keys.txt")).failed(1, "keys.txt: not a Bloomfold filter");
    Run.withInput("a\n", "build", "-o", hdfs("/in/keys.txt")).failed(1, "left alone");
  }
}
