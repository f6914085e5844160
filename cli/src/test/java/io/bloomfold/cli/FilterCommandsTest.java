package io.bloomfold.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.bloomfold.BloomFilter;
import io.bloomfold.ConcurrentBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.Shape;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FilterCommandsTest {
  @TempDir Path folder;
  private Path filter;
  private Path other;

  @BeforeEach
  void nameFiles() {
    filter = folder.resolve("a.bloom");
    other = folder.resolve("b.bloom");
  }

  static String lines(int from, int to) {
    return IntStream.range(from, to).mapToObj(i -> i + "\n").collect(joining());
  }

  private static JsonNode inspect(Path file) throws IOException {
    return new ObjectMapper().readTree(Run.of("inspect", file, "--json").succeeded().out());
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "counting", "scalable", "bitmap"})
  void everyKindBuildsAddsMergesAndAnswers(String kind) throws IOException {
    Run.withInput(
            lines(-500, 0),
            "build",
            "-o",
            filter,
            "--kind",
            kind,
            "--expected",
            "2e3",
            "--fpp",
            "1e-6")
        .succeeded();
    Run.withInput(
            lines(0, 500),
            "build",
            "-o",
            other,
            "--kind",
            kind,
            "--expected",
            "2000",
            "--fpp",
            "1e-6")
        .succeeded();
    Run.withInput(lines(500, 1000), "add", other).succeeded();
    assertThat(Run.of("merge", filter, other, "-o", filter).succeeded().err()).isEmpty();
    assertThat(Run.withInput(lines(-500, 2000), "query", filter).succeeded().out())
        .isEqualTo(lines(-500, 1000));
    assertThat(Run.withInput(lines(-500, 2000), "query", filter, "--absent").out())
        .isEqualTo(lines(1000, 2000));
    assertThat(inspect(filter).get("kind").asText()).isEqualTo(kind);
    assertThat(inspect(filter).get("approximateCount").asLong()).isBetween(1450L, 1550L);

    String json = Run.of("export", filter).succeeded().out();
    assertThat(new ObjectMapper().readTree(json).get("kind").asText()).isEqualTo(kind);
    Run.withInput("\u00ef\u00bb\u00bf" + json, "import", "-o", other).succeeded();
    assertThat(other).hasSameBinaryContentAs(filter);
  }

  @Test
  void buildSizesItselfForTheDistinctLinesAndEqualsTheCore() throws IOException {
    Run.withInput(lines(0, 50_000).repeat(3), "build", "-o", filter).succeeded();
    BloomFilter built = BloomFilter.load(filter);
    assertThat(built.shape().expectedKeys()).isBetween(50_000L, 52_500L);
    BloomFilter expected = BloomFilter.create(built.shape());
    lines(0, 50_000).lines().forEach(expected::add);
    assertThat(built).isEqualTo(expected);
    assertThat(Run.withInput("7\nx\n", "query", filter, "-").out()).isEqualTo("7\n");
  }

  @Test
  void howLinesWereSavedChangesNothing() throws IOException {
    Run.withInput("a\nb\n", "build", "-o", filter).succeeded();
    try (OutputStream gzip =
        new GZIPOutputStream(
            Files.newOutputStream(Files.createDirectory(folder.resolve("in")).resolve("x.gz")))) {
      gzip.write("\ufeffa\r\n\r\nb".getBytes(StandardCharsets.UTF_8));
    }
    Run.of("build", folder.resolve("in"), "-o", other).succeeded();
    assertThat(other).hasSameBinaryContentAs(filter);
  }

  @Test
  void anIntegerFilterRefusesTextAndTheReverse() throws IOException {
    Run.withInput("007\n-3\n", "build", "--integers", "-o", filter).succeeded();
    assertThat(Filter.load(filter).mightContain(7)).isTrue();
    byte[] before = Files.readAllBytes(filter);
    Run.withInput("seven\n", "query", filter).failed(1, "integer", "text", "seven");
    Run.withInput("8\nseven\n", "add", filter).failed(1, "offset 2", "seven");
    assertThat(filter).hasBinaryContent(before);
    Run.withInput("7\n", "build", "-o", other).succeeded();
    Run.withInput("7\n", "query", other, "--integers").failed(1, "text", "integer");
  }

  @Test
  void removeRefusesAbsentKeysUnlessToldAndNeedsACountingFilter() throws IOException {
    Run.withInput(lines(0, 100), "build", "--kind", "counting", "--fpp", "1e-6", "-o", filter)
        .succeeded();
    byte[] before = Files.readAllBytes(filter);
    Run.withInput(lines(60, 130), "remove", filter).failed(1, "30 of 70 keys", "--skip-absent");
    Run.withInput(lines(0, 5) + lines(0, 1), "remove", filter).failed(1, "1 of 6 keys");
    assertThat(filter).hasBinaryContent(before);
    assertThat(Run.withInput(lines(60, 130), "remove", filter, "--skip-absent").succeeded().err())
        .contains("removed 40", "30 were certainly absent");
    assertThat(Run.withInput(lines(0, 100), "query", filter).out()).isEqualTo(lines(0, 60));
    Run.of("build", "-o", other).succeeded();
    Run.withInput("a\n", "remove", other).failed(1, "plain", "kind counting");
    Run.of("merge", filter, other, "-o", "-")
        .failed(1, "b.bloom", "kinds differ (counting and plain)");
  }

  @Test
  void overfillAndOverflowAreShownAndWarnedOf() throws IOException {
    Run build =
        Run.withInput(
            lines(0, 5000) + "1\n".repeat(20),
            "build",
            "--kind",
            "counting",
            "--expected",
            "1000",
            "-o",
            filter);
    assertThat(build.succeeded().err()).contains("overfilled", "overflowed");
    Run shown = Run.of("inspect", filter).succeeded();
    assertThat(shown.err()).contains("warning", "overfilled");
    assertThat(shown.out())
        .containsPattern("promised rate: +0.01\n")
        .containsPattern("current rate: +0.[6-9]")
        .contains("fill:");
    assertThat(inspect(filter).get("stuckCounters").asLong()).isGreaterThanOrEqualTo(8);
  }

  @Test
  void scalableFiltersMergeWithinABudgetOrByConsent() {
    List<Object> merge = new ArrayList<>(List.of("merge", "-o", filter));
    for (int parts : new int[] {5, 1}) {
      merge.subList(3, merge.size()).clear();
      for (int part = 0; part < 5; part++) {
        merge.add(filter + "." + part);
        Run.withInput(
                lines(73_000 * part, 73_000 * (part + 1)),
                "build",
                "--kind",
                "scalable",
                "--expected",
                1000,
                "--parts",
                parts,
                "-o",
                filter + "." + part)
            .succeeded();
      }
      assertThat(Run.of(merge.toArray()).exit()).isEqualTo(parts == 5 ? 0 : 1);
    }
    merge.add("--accept-higher-rate");
    assertThat(Run.of(merge.toArray()).succeeded().err()).contains("overfilled");
  }

  @Test
  void aConcurrentFilterWorksToo() throws IOException {
    ConcurrentBloomFilter.create(100, 0.01).save(filter);
    Run.withInput("a\n", "add", filter).succeeded();
    assertThat(Run.withInput("a\nb\n", "query", filter).out()).isEqualTo("a\n");
  }

  @Test
  void twoFiltersOnStandardInputAreNotTakenForTheFirst() {
    String one = Run.withInput("a\n", "build", "-o", "-").succeeded().out();

    Run.withInput(one, "merge", "-", "-o", "-").succeeded();
    Run.withInput(one + one, "merge", "-", "-o", "-").failed(1, "standard input");
  }

  @Test
  void uniqKeepsOrderAndBytes() {
    assertThat(Run.withInput("b\r\na\nb\n\n\u00e9\na", "uniq").succeeded().out())
        .isEqualTo("b\na\n\u00e9\n");
  }

  @Test
  void sizeAllocatesNothing() throws IOException {
    JsonNode size =
        new ObjectMapper()
            .readTree(
                Run.of("size", "--expected", "1e11", "--fpp", "0.01", "--json").succeeded().out());
    assertThat(size.get("sizeInBytes").asLong())
        .isEqualTo(Shape.of(100_000_000_000L, 0.01).sizeInBytes());
    assertThat(Run.of("size", "--expected", "1000000").out())
        .containsPattern("bits per key: +10.6\n");
  }

  @Test
  void mistakesAreNamedAndLoseNothing() throws IOException {
    Path text = Files.writeString(folder.resolve("urls.txt"), "a\n");
    Run.of("build", text, "-o", text).failed(1, "not a Bloomfold filter");
    Run.of("query", text, text).failed(1, "urls.txt", "not a Bloomfold filter");
    Run.of("add", filter, text).failed(1, "a.bloom: no such file");
    Run.of("build", text, folder.resolve("missing"), "-o", filter).failed(1, "missing");
    Run.of("build", "-o", filter, "--fpp", "1").failed(2, "but is 1");
    Run.of("size", "--expected", "-4").failed(2, "-4");
    Run.of("build", "-o", filter, "--kind", "counting", "--counter-bits", "5").failed(2, "5");
    Run.of("build", "-o", filter, "--parts", "2").failed(2, "--kind scalable");
    Run.withInput("a\0", "uniq").failed(1, "NUL");
    Run.of("import", text, "-o", filter).failed(1, "not an exported filter");
    assertThat(folder.toFile().list()).containsExactly("urls.txt");
    assertThat(text).hasContent("a\n");

    Run.of("build", text, "-o", filter).succeeded();
    String json = Run.of("export", filter).out();
    Run.withInput(json.replace("AAAAAAAAAAAA", "AAAAAAAAAAAB"), "import", "-o", other)
        .failed(1, "damaged");
    Run.withInput(json.substring(0, json.length() - 30), "import", "-o", other)
        .failed(1, "standard input");
  }
}
