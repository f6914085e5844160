package io.bloomfold.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomfold.BitmapFilter;
import io.bloomfold.BloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.FilterFormatException;
import io.bloomfold.hadoop.internal.files.FilterUpdate;
import io.bloomfold.hadoop.internal.files.WholeFile;
import io.bloomfold.internal.FilterBytes;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.util.ToolRunner;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Saving and loading, on a real HDFS and on the local disk. */
class StorageTest {
  private static MiniDFSCluster cluster;

  @TempDir private static File folder;

  private final Configuration conf = new Configuration();

  @BeforeAll
  static void start() throws IOException {
    // A mini cluster binds every server to 127.0.0.1.
    cluster = new MiniDFSCluster.Builder(new Configuration(), new File(folder, "hdfs")).build();
    assertThat(cluster.getNameNode().getNameNodeAddress().getAddress().isLoopbackAddress())
        .isTrue();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  static Stream<String> roots() {
    return Stream.of(cluster.getURI() + "/filters", "file:" + folder + "/filters");
  }

  @ParameterizedTest
  @MethodSource("roots")
  void everyKindReplacesTheLastAndLeavesNothingElse(String root) throws IOException {
    Path file = new Path(root + "/kinds/my [1].bloom");
    for (Filter filter : WritableTest.everyKind(1000)) {
      HadoopFilters.save(filter, file, conf);
      assertThat(HadoopFilters.load(file, conf)).isEqualTo(filter);
    }
    assertThat(file.getFileSystem(conf).listStatus(file.getParent())).hasSize(1);
  }

  @ParameterizedTest
  @MethodSource("roots")
  void aReaderSeesTheOldFilterOrTheNew(String root) throws Exception {
    Path file = new Path(root + "/raced");
    List<Filter> versions = WritableTest.everyKind(200_000).subList(0, 2);
    HadoopFilters.save(versions.get(0), file, conf);
    FutureTask<Void> writer =
        new FutureTask<>(
            () -> {
              for (int i = 1; i <= 12; i++) {
                HadoopFilters.save(versions.get(i % 2), file, conf);
              }
              return null;
            });
    new Thread(writer).start();
    do {
      assertThat(HadoopFilters.load(file, conf)).isIn(versions);
    } while (!writer.isDone());
    writer.get();
  }

  @ParameterizedTest
  @MethodSource("roots")
  void aFailedWriteKeepsTheOldFilter(String root) throws IOException {
    Path file = new Path(root + "/kept/filter");
    Filter old = WritableTest.everyKind(10).get(0);
    HadoopFilters.save(old, file, conf);
    assertThatIOException()
        .isThrownBy(
            () ->
                WholeFile.replace(
                    file,
                    conf,
                    out -> {
                      out.write(new byte[100_000]);
                      throw new IOException("a planned failure");
                    }));
    assertThat(HadoopFilters.load(file, conf)).isEqualTo(old);
    assertThat(file.getFileSystem(conf).listStatus(file.getParent())).hasSize(1);
  }

  @ParameterizedTest
  @MethodSource("roots")
  void aFailureNamesThePathAndTheCause(String root) throws IOException {
    Path file = new Path(root + "/bad/filter");
    assertThatIOException()
        .isThrownBy(() -> HadoopFilters.load(file, conf))
        .withMessageContaining("bad/filter: no such file");
    byte[] bytes = FilterBytes.of(WritableTest.everyKind(1000).get(0));
    bytes[200] ^= 1;
    WholeFile.replace(file, conf, out -> out.write(bytes));
    assertThatThrownBy(() -> HadoopFilters.load(file, conf))
        .isInstanceOf(FilterFormatException.class)
        .hasMessageContaining("bad/filter: damaged");
    assertThatIOException()
        .isThrownBy(() -> HadoopFilters.save(BitmapFilter.create(), file.getParent(), conf))
        .withMessageContaining("bad is a directory");
  }

  @Test
  void anUpdateFailsIfAnotherHasCreatedTheFilterMeanwhile() throws IOException {
    Path file = new Path(cluster.getURI() + "/updated/filter");
    List<Filter> filters = WritableTest.everyKind(10);
    assertThatIOException()
        .isThrownBy(
            () ->
                FilterUpdate.apply(
                    file,
                    conf,
                    () -> {
                      FilterUpdate.apply(file, conf, () -> filters.get(0));
                      return filters.get(1);
                    }))
        .withMessageContaining("another command replaced");
    assertThat(HadoopFilters.load(file, conf)).isEqualTo(filters.get(0));
    assertThat(file.getFileSystem(conf).listStatus(file.getParent())).hasSize(1);
  }

  /** HDFS, with a step between an update's last check and its rename. */
  public static final class SteppedHdfs extends DistributedFileSystem {
    @Override
    public void setPermission(Path file, FsPermission permission) throws IOException {
      CopyingFileSystem.step();
      super.setPermission(file, permission);
    }
  }

  @Test
  void anUpdateThatStalledKeepsItsClaimHoweverOldThatIs() throws IOException {
    Path file = new Path(cluster.getURI() + "/stalled/filter");
    List<Filter> filters = WritableTest.everyKind(10);
    HadoopFilters.save(filters.get(0), file, conf);
    FileSystem system = cluster.getFileSystem();
    conf.set("fs.hdfs.impl", SteppedHdfs.class.getName());
    conf.setBoolean("fs.hdfs.impl.disable.cache", true);
    CopyingFileSystem.Step takeOver =
        () -> {
          system.setTimes(system.globStatus(new Path("/stalled/.*.claim"))[0].getPath(), 1, -1);
          assertThatIOException()
              .isThrownBy(() -> FilterUpdate.apply(file, conf, () -> filters.get(2)))
              .withMessageContainingAll("another command is replacing", "first delete");
        };

    CopyingFileSystem.interrupt(
        0,
        CopyingFileSystem.Order.ASCENDING,
        takeOver,
        () -> FilterUpdate.apply(file, conf, () -> filters.get(1)));
    assertThat(HadoopFilters.load(file, conf)).isEqualTo(filters.get(1));
    assertThat(system.listStatus(file.getParent())).hasSize(1);
  }

  @Test
  void aJobReadsAndWritesHdfs() throws Exception {
    Configuration onHdfs = FilterJobTest.localJobs(folder);
    FileSystem.setDefaultUri(onHdfs, cluster.getURI());
    WholeFile.replace(new Path("/in/keys"), onHdfs, out -> out.write("a\nb\n".getBytes(UTF_8)));
    assertThat(
            ToolRunner.run(
                onHdfs, new BuildFilterTool(), new String[] {"/in", "-o", "/out/keys.bloom"}))
        .isZero();
    BloomFilter expected = BloomFilter.create(2, 0.01);
    expected.addAll(new String[] {"a", "b"});
    assertThat(HadoopFilters.load(new Path(cluster.getURI() + "/out/keys.bloom"), conf))
        .isEqualTo(expected);
  }
}
