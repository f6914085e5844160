package io.bloomfold.hadoop.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.github.luben.zstd.ZstdOutputStream;
import io.bloomfold.internal.lines.LineReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputFilesTest {
  private final Configuration conf = new Configuration();

  @TempDir Path folder;

  /** Writes a file whose one line is its name. */
  private void files(String... names) throws IOException {
    for (String name : names) {
      Files.createDirectories(folder.resolve(name).getParent());
      Files.writeString(folder.resolve(name), name);
    }
  }

  private List<List<LineSplit>> plan(String... names) throws IOException {
    return LineSplit.plan(
        new InputFiles(Arrays.stream(names).map(name -> folder + "/" + name).toList(), conf),
        3,
        true);
  }

  private List<String> read(String... names) throws IOException {
    List<String> lines = new ArrayList<>();
    for (LineSplit split : plan(names).stream().flatMap(List::stream).toList()) {
      try (LineReader reader = split.open(conf)) {
        while (reader.next()) {
          lines.add(new String(reader.bytes(), reader.start(), reader.length(), UTF_8));
        }
      }
    }
    return lines;
  }

  @Test
  void directoriesAndGlobsSkipHiddenNames() throws IOException {
    files("d/a", "d/deep/b", "d/_SUCCESS", "d/.a.crc", "d/_temporary/c");
    assertThat(read("d")).containsExactly("d/a", "d/deep/b");
    assertThat(read("d/*")).containsExactly("d/a", "d/deep/b");
    assertThat(read("d/_S*", "d/a", "d/a")).containsExactly("d/_SUCCESS", "d/a", "d/a");
  }

  @Test
  void aFileNamedOutrightIsReadWhateverItsName() throws IOException {
    String[] names = {"_a", ".b", "c[1]", "d 100%20", "e:12:00", "f,g", "h#?"};
    files(names);
    files("c1");
    assertThat(read(names)).containsExactly(names);
  }

  @Test
  void dotsFollowLinksAsTheShellDoes() throws IOException {
    files("far/inner/x", "far/a", "a");
    Files.createSymbolicLink(folder.resolve("link"), folder.resolve("far/inner"));
    assertThat(read("link/../a")).containsExactly("far/a");
  }

  @Test
  void whatCannotBeReadIsNamed() throws IOException {
    files("d/a");
    Files.createSymbolicLink(folder.resolve("d/broken"), folder.resolve("nowhere"));
    assertThatIOException()
        .isThrownBy(() -> read("missing"))
        .withMessageContainingAll("missing", "no such file");
    assertThatIOException().isThrownBy(() -> read("*.txt")).withMessageContaining("*.txt");
    assertThatIOException().isThrownBy(() -> read("d")).withMessageContaining("d/broken");
    assertThatIOException()
        .isThrownBy(() -> new InputFiles(List.of("/dev/null"), conf))
        .withMessageContaining("device");
  }

  @Test
  void aLargeFileIsSplitAndSmallOnesAreGrouped() throws IOException {
    List<String> lines =
        IntStream.range(0, 500_000).mapToObj(i -> "https://example.org/" + i).toList();
    Files.write(folder.resolve("large"), lines);
    files("d/a", "d/b", "d/c");
    assertThat(plan("large")).hasSize(3);
    assertThat(read("large")).isEqualTo(lines);
    assertThat(plan("d")).hasSize(1);
  }

  @Test
  void gzipIsUnpackedWholeOrRefused() throws IOException {
    Path file = folder.resolve("a.gz");
    try (OutputStream out = Files.newOutputStream(file)) {
      for (String member : List.of("one\n", "two\n")) {
        GZIPOutputStream gzip = new GZIPOutputStream(out);
        gzip.write(member.getBytes(UTF_8));
        gzip.finish();
      }
    }
    assertThat(read("a.gz")).containsExactly("one", "two");
    byte[] whole = Files.readAllBytes(file);
    for (int length = 1; length < whole.length; length++) {
      if (length != whole.length / 2) {
        Files.write(file, Arrays.copyOf(whole, length));
        assertThatIOException()
            .as("cut at %d", length)
            .isThrownBy(() -> read("a.gz"))
            .withMessageContaining("a.gz");
      }
    }
  }

  @Test
  void bzip2IsUnpackedWholeOrRefused() throws IOException {
    Path file = folder.resolve("a.bz2");
    try (OutputStream out = new BZip2CompressorOutputStream(Files.newOutputStream(file))) {
      out.write("one\n".getBytes(UTF_8));
    }
    assertThat(read("a.bz2")).containsExactly("one");
    byte[] damaged = Files.readAllBytes(file);
    damaged[5] ^= 1;
    for (byte[] bytes : List.of(damaged, "plain text\n".getBytes(UTF_8))) {
      Files.write(file, bytes);
      assertThatIOException().isThrownBy(() -> read("a.bz2")).withMessageContaining("a.bz2");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.deflate", "a.zst"})
  void deflateAndZstandardAreUnpackedWholeOrRefused(String name) throws IOException {
    Path file = folder.resolve(name);
    try (OutputStream raw = Files.newOutputStream(file);
        OutputStream out =
            name.endsWith(".zst") ? new ZstdOutputStream(raw) : new DeflaterOutputStream(raw)) {
      out.write("one\ntwo\n".getBytes(UTF_8));
    }
    assertThat(read(name)).containsExactly("one", "two");
    byte[] whole = Files.readAllBytes(file);
    for (int length = 1; length < whole.length; length++) {
      Files.write(file, Arrays.copyOf(whole, length));
      assertThatIOException()
          .as("cut at %d", length)
          .isThrownBy(() -> read(name))
          .withMessageContaining(name);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.lz4", "a.snappy"})
  void formatsWhoseDamageWouldPassUnseenAreRefused(String name) throws IOException {
    files(name);
    assertThatIOException()
        .isThrownBy(() -> read(name))
        .withMessageContainingAll(name, "unpack it first");
  }

  @Test
  void aGlobIsAsCarefulAsADirectory() throws IOException {
    files("g/d1/10:00.txt", "g/_temporary/x.txt", "g/d2/other");
    assertThat(read("g/*/*.txt")).containsExactly("g/d1/10:00.txt");
    Files.createSymbolicLink(folder.resolve("g/d2/b.txt"), folder.resolve("nowhere"));
    assertThatIOException().isThrownBy(() -> read("g/*/*.txt")).withMessageContaining("b.txt");
    Files.createSymbolicLink(folder.resolve("g/d1/self"), folder.resolve("g/d1"));
    assertThatIOException().isThrownBy(() -> read("g/d1")).withMessageContaining("loop");
  }

  @Test
  void aFileThatChangesIsNoticed() throws IOException {
    files("a");
    LineSplit split = plan("a").get(0).get(0);
    split.requireUnchanged(conf);
    Files.writeString(folder.resolve("a"), "longer");
    assertThatIOException()
        .isThrownBy(() -> split.requireUnchanged(conf))
        .withMessageContaining("changed during the run");
  }
}
