package io.bloomfold.hadoop.internal.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.github.luben.zstd.ZstdOutputStream;
import io.bloomfold.Filter;
import io.bloomfold.hadoop.BuildFilterTool;
import io.bloomfold.internal.lines.LineReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.hadoop.util.ToolRunner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZOutputStream;

class CompressionTest {
  /** Packs each text on its own, and joins the results as {@code cat} does. */
  private static byte[] pack(String name, String... texts) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (String text : texts) {
      try (OutputStream out =
          switch (name.substring(name.lastIndexOf('.')).toLowerCase(Locale.ROOT)) {
            case ".gz" -> new GZIPOutputStream(all);
            case ".bz2" -> new BZip2CompressorOutputStream(all);
            case ".xz" -> new XZOutputStream(all, new LZMA2Options(0));
            default -> new ZstdOutputStream(all);
          }) {
        out.write(text.getBytes(ISO_8859_1));
      }
    }
    return all.toByteArray();
  }

  private static List<String> read(String name, byte[] bytes) throws IOException {
    List<String> lines = new ArrayList<>();
    try (LineReader in =
        new LineReader(Compression.unpack(new ByteArrayInputStream(bytes), name), name)) {
      while (in.next()) {
        lines.add(new String(in.bytes(), in.start(), in.length(), ISO_8859_1));
      }
    }
    return lines;
  }

  @ParameterizedTest
  @ValueSource(strings = {"A.TXT.GZ", "a.Bz2", "a.xz", "a.ZST", "a.zstd"})
  void joinedFilesAreReadWholeAndEveryCutIsRefused(String name) throws IOException {
    byte[] whole = pack(name, "one\n", "two, which is longer\n");
    assertThat(read(name, whole)).containsExactly("one", "two, which is longer");
    int first = pack(name, "one\n").length;
    for (int length = 1; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      if (length != first) {
        assertThatIOException()
            .as("cut at %d", length)
            .isThrownBy(() -> read(name, cut))
            .withMessageNotContaining("null");
      }
    }
    byte[] garbage = Arrays.copyOf(whole, whole.length + 12);
    Arrays.fill(garbage, whole.length, garbage.length, (byte) 'x');
    assertThatIOException().isThrownBy(() -> read(name, garbage));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 512, 200_000})
  void zerosMayFollowGzipButNothingMayFollowThem(int zeros) throws IOException {
    byte[] whole = pack("a.gz", "one\n", "two\n");
    byte[] padded = Arrays.copyOf(whole, whole.length + zeros);
    assertThat(read("a.gz", padded)).containsExactly("one", "two");

    byte[] holed = Arrays.copyOf(padded, padded.length + whole.length);
    System.arraycopy(whole, 0, holed, padded.length, whole.length);
    assertThatIOException().isThrownBy(() -> read("a.gz", holed)).withMessageContaining("damaged");
    byte[] cutAndPadded = Arrays.copyOf(Arrays.copyOf(whole, whole.length - 9), padded.length);
    assertThatIOException().isThrownBy(() -> read("a.gz", cutAndPadded));
  }

  @Test
  void gzipMembersMayEndAnywhereInABuffer() throws IOException {
    // Members of an odd length end at every offset of a buffer whose size is a power of two.
    String line = pack("a.gz", "a\n").length % 2 == 1 ? "a" : "ab";
    byte[] member = pack("a.gz", line + "\n");
    assertThat(member.length).isOdd();
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    IntStream.range(0, 1 << 16).forEach(i -> all.writeBytes(member));
    assertThat(read("a.gz", all.toByteArray())).hasSize(1 << 16);

    List<String> lines = new SplittableRandom(1).longs(50_000).mapToObj(Long::toString).toList();
    assertThat(read("a.gz", pack("a.gz", String.join("\n", lines)))).isEqualTo(lines);
  }

  @Test
  void theMapReduceToolReadsEveryKind(@TempDir Path folder) throws Exception {
    Path in = Files.createDirectory(folder.resolve("in"));
    Files.write(in.resolve("A.GZ"), Arrays.copyOf(pack("a.gz", "gzip\n"), 512));
    Files.write(in.resolve("a.xz"), pack("a.xz", "xz\n"));
    byte[] longWindow = pack("a.zstd", "zstd\n");
    // The frame's sixth byte is its window: 2 to the power of 10 plus the upper five bits.
    longWindow[5] = (byte) ((31 - 10) << 3);
    Files.write(in.resolve("a.zstd"), longWindow);
    Path out = folder.resolve("filter");
    String[] arguments = {
      "-Dhadoop.tmp.dir=" + folder.resolve("tmp"),
      "-Dmapreduce.jobtracker.staging.root.dir=" + folder.resolve("staging"),
      in.toString(),
      "--expected=1000",
      "--output=" + out
    };
    assertThat(ToolRunner.run(new BuildFilterTool(), arguments)).isZero();
    assertThat(List.of("gzip", "xz", "zstd")).allMatch(Filter.load(out)::mightContain);
  }
}
