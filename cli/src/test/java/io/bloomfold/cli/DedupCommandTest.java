package io.bloomfold.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DedupCommandTest {
  @TempDir Path folder;

  private Path file(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), text, ISO_8859_1);
  }

  private static List<String> linesOf(Path output) throws IOException {
    List<String> lines = new ArrayList<>();
    try (DirectoryStream<Path> parts = Files.newDirectoryStream(output, "part-*")) {
      for (Path part : parts) {
        lines.addAll(Files.readAllLines(part, ISO_8859_1));
      }
    }
    return lines;
  }

  @Test
  void aLargeFileGivesItsDistinctLinesAndTrueCounts() throws IOException {
    List<String> urls =
        new SplittableRandom(1)
            .ints(400_000, 0, 2_000_000)
            .mapToObj(id -> "https://example.org/page/" + id)
            .toList();
    Path out = folder.resolve("out");
    Run run = Run.of("dedup", Files.write(folder.resolve("urls"), urls), "-o", out).succeeded();
    List<String> distinct = urls.stream().distinct().sorted().toList();
    assertThat(linesOf(out).stream().sorted().toList()).isEqualTo(distinct);
    assertThat(out.resolve("_SUCCESS")).exists();
    assertThat(run.out()).isEmpty();
    assertThat(run.err())
        .matches(
            "rows in: +400000\nrows out: +%d\nduplicates: +%d\nskipped the shuffle: 81\\.\\d%%\ntime: .* s\n"
                .formatted(distinct.size(), urls.size() - distinct.size()));
  }

  @Test
  void filesDirectoriesGlobsAndGzipCombine() throws IOException {
    file("day 1/a", "\u00ef\u00bb\u00bfone\r\ntwo\r\n\r\nlatin \u00e9");
    file("b.txt", "two\nthree\nlatin \u00e8\n");
    try (OutputStream gzip = new GZIPOutputStream(Files.newOutputStream(folder.resolve("c.gz")))) {
      gzip.write("one\nfour\n".getBytes(ISO_8859_1));
    }
    Run run = Run.of("dedup", folder + "/day 1", folder + "/*.txt", folder + "/c.gz", "-o", "-");
    assertThat(run.succeeded().out().lines())
        .containsExactlyInAnyOrder("one", "two", "three", "four", "latin \u00e9", "latin \u00e8");
  }

  @Test
  void theLongestLinesWork() throws IOException {
    String longest = "x".repeat(16 << 20);
    Path out = folder.resolve("out");
    Run.of(
            "dedup",
            file("in", String.join("\n", longest, "a", longest, "b", "y".repeat(1 << 20))),
            "-o",
            out)
        .succeeded();
    assertThat(linesOf(out).stream().map(String::length))
        .containsExactlyInAnyOrder(16 << 20, 1, 1, 1 << 20);
  }

  @Test
  void anEmptyInputGivesAnEmptyOutput() throws IOException {
    Run run = Run.of("dedup", file("in", ""), "-o", folder.resolve("out")).succeeded();
    assertThat(folder.resolve("out/part-00000.txt")).isEmptyFile();
    assertThat(run.err()).containsPattern("rows out: +0\n");
  }

  @Test
  void anOldOutputSurvivesARefusalAndAFailure() throws IOException {
    Path good = file("good", "a\na\n");
    Path bad = Files.writeString(folder.resolve("bad"), "b\n", UTF_16);
    Path out = file("out/part-old", "old\n").getParent();
    Run.of("dedup", good, "-o", out).failed(1, out.toString(), "--overwrite");
    Run.of("dedup", out, "-o", out, "--overwrite").failed(1, "overlaps");
    Run.of("dedup", good, bad, "-o", out, "--overwrite").failed(1, bad.toString(), "UTF-16");
    assertThat(linesOf(out)).containsExactly("old");
    assertThat(folder.toFile().list()).containsOnly("good", "bad", "out");

    Run.of("dedup", good, "-o", out, "--overwrite").succeeded();
    assertThat(linesOf(out)).containsExactly("a");
  }

  @Test
  void mistakesGetOneLineAndTheirExitCode() throws IOException {
    Path in = file("in", "a\n");
    Run.of().failed(2, "subcommand");
    Run.of("dedup", in).failed(2, "--output");
    Run.of("dedup", folder + "/missing", "-o", folder + "/out").failed(1, "missing: no such file");
    Run.of("dedup", "-", "-o", folder + "/out", "--master", "local").failed(1, "standard input");
    Run.of("dedup", in, "-o", folder + "/out", "--master", "nonsense").failed(1, "nonsense");
    assertThat(Run.of("dedup", folder + "/missing", "-o", "-", "--verbose").err())
        .contains("\tat ");
    assertThat(folder.toFile().list()).containsOnly("in");
  }

  @Test
  void theClassPathIsOneLineWithSpark() {
    assertThat(Run.of("classpath").succeeded().out()).hasLineCount(1).contains("spark-sql");
  }

  @Test
  void manyRepeatsKeepTheirOtherColumnsAndRowsWithoutAKey() throws IOException {
    List<String> rows = new ArrayList<>(List.of("url,row"));
    for (int i = 0; i < 300_000; i++) {
      String host = i < 230_000 ? "example.org" : "EXAMPLE.org";
      rows.add((i % 1000 == 0 ? "" : "https://" + host + "/" + i % 230_000) + "," + i);
    }
    Path input = Files.write(folder.resolve("many.csv"), rows);
    List<String> printed =
        Run.of("dedup", input, "--column", "url", "--normalize", "-o", "-")
            .succeeded()
            .out()
            .lines()
            .toList();

    assertThat(Set.copyOf(rows).containsAll(printed)).as("rows come out as they were").isTrue();
    assertThat(printed.stream().filter(row -> row.startsWith(",")).count()).isEqualTo(300);
    assertThat(printed.size()).isEqualTo(1 + 300 + 230_000 - 230);
    assertThat(
            printed.stream()
                .map(row -> row.split(",")[0].toLowerCase(Locale.ROOT))
                .distinct()
                .count())
        .isEqualTo(2 + 230_000 - 230);
  }
}
