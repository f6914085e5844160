package io.bloomfold.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.cli.internal.formats.Dialect;
import io.bloomfold.cli.internal.formats.Format;
import io.bloomfold.cli.internal.local.LocalDedup;
import io.bloomfold.cli.internal.local.Machine;
import io.bloomfold.cli.internal.tables.InputTable;
import io.bloomfold.cli.internal.tables.KeyedTable;
import io.bloomfold.cli.internal.tables.LocalTable;
import io.bloomfold.hadoop.internal.files.InputFiles;
import io.bloomfold.hadoop.internal.files.LocalDefaults;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dedup without Spark, against a set in memory and against the same command on Spark. */
class DedupHereTest {
  private static final String[] URLS = {
    "http://a.example/%s",
    "HTTP://A.example/%s#top",
    "http://a.example//%s?b&a",
    "http://a.example/%s?a&b&utm_source=x",
    "not a URL %s",
    "http://a.example/caf\u00e9%s",
    ""
  };

  @TempDir private Path folder;

  /** Writes two files in a format, whose rows have a URL, a small number and their own number. */
  private Path files(String format, int seed) throws IOException {
    Path directory = Files.createDirectory(folder.resolve(format + seed));
    Random random = new Random(seed);
    for (int file = 0; file < 2; file++) {
      StringBuilder text =
          new StringBuilder(
              Map.of("csv", "url,k,n\r\n", "tsv", "url\tk\tn\n", "excel.csv", "title\nurl;k;n\n")
                  .getOrDefault(format, ""));
      for (int row = 0; row < 300; row++) {
        String url = URLS[random.nextInt(URLS.length)].formatted(random.nextInt(40));
        String k = random.nextInt(3) == 0 ? "" : "" + random.nextInt(2);
        text.append(
            switch (format) {
              case "csv" -> "\"%s\",%s,\"%s\n\"\"\"\r\n".formatted(url, k, row % 2);
              case "tsv" -> "%s\t%s\t\"%s\n".formatted(url, k, row % 2);
              case "excel.csv" -> "%s;%s;\"\\\"%s\"\n".formatted(url, k, row % 2);
              case "jsonl" ->
                  "{\"m\": {\"url\": \"%s\"}, \"k\": %s, \"n\": %s}\n"
                      .formatted(url, k.isEmpty() ? null : k, row % 2);
              default -> url + (row % 2 == 0 ? "\r\n" : "\n");
            });
      }
      Path path = directory.resolve(file + "." + format + (file == 0 ? "" : ".gz"));
      try (OutputStream out =
          file == 0
              ? Files.newOutputStream(path)
              : new GZIPOutputStream(Files.newOutputStream(path))) {
        out.write(text.toString().getBytes(format.equals("jsonl") ? UTF_8 : ISO_8859_1));
      }
    }
    return directory;
  }

  private static Run dedup(Path input, boolean onSpark, String options) {
    return Run.of(
            Stream.concat(
                    Stream.of("dedup", input),
                    Stream.of(
                        (options + (onSpark ? " --master local[2]" : "")).strip().split(" +")))
                .toArray())
        .succeeded();
  }

  private static List<String> counts(Run run) {
    return run.err()
        .lines()
        .filter(line -> !line.matches("(time|skipped the shuffle|state's traffic):.*"))
        .toList();
  }

  private static List<String> sorted(Run run) {
    return run.out().lines().sorted().toList();
  }

  /** Both keep the first row of a key, so even the other columns must agree. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "txt |",
        "txt | --normalize --strip-tracking",
        "txt | --url-rules v1 --keep-fragments",
        "csv |",
        "csv | --column URL,k",
        "tsv | --column url --keep-query-order --keep-doubled-slashes",
        "excel.csv | --column k,n --skip-lines 1 --escape backslash --delimiter ;",
        "jsonl |",
        "jsonl | --column m.url,k",
        "jsonl | --column M.url --normalize",
        "jsonl | --format lines"
      })
  void bothPathsGiveTheSameRowsAndCounts(String format, String options) throws IOException {
    Path input = files(format, 1);
    String all = "-o - " + Objects.toString(options, "");
    Run here = dedup(input, false, all);
    Run spark = dedup(input, true, all);
    assertThat(sorted(here)).isEqualTo(sorted(spark)).hasSizeGreaterThan(5);
    assertThat(counts(here)).isEqualTo(counts(spark));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "txt | --normalize",
        "csv | --column url,k",
        "jsonl | --column k,m.url --approximate"
      })
  void bothPathsTakeTurnsOnOneState(String format, String options) throws IOException {
    for (int day = 0; day < 2; day++) {
      Path input = files(format, day);
      String all = "-o - --batch-id %s %s --state %s/".formatted(day, options, folder);
      Run one = dedup(input, day == 0, all + "one");
      Run other = dedup(input, day != 0, all + "other");
      assertThat(one.out()).isEqualTo(other.out()).isNotEmpty();
      assertThat(counts(one)).isEqualTo(counts(other));
      assertThat(dedup(input, false, all + "one").out()).isEqualTo(one.out());
    }
  }

  @Test
  void standardInputKeepsItsOrder() throws IOException {
    assertThat(Run.withInput("b\na\nb\nc\na", "dedup", "-o", "-").succeeded().out())
        .isEqualTo("b\na\nc\n");
    Path file = Files.writeString(folder.resolve("first.csv"), "k,v\n2,a\n");
    assertThat(
            Run.withInput(
                    "k,v\n1,b\n2,c\n",
                    "dedup",
                    file,
                    "-",
                    "--format",
                    "csv",
                    "--column",
                    "k",
                    "-o",
                    "-")
                .succeeded()
                .out())
        .isEqualTo("k,v\n2,a\n1,b\n");
    assertThat(Run.withInput("", "dedup", "-o", "-").succeeded().out()).isEmpty();
    Run.withInput("a", "dedup", "-o", file).failed(1, "exists");
  }

  /** The heap that it is told of is so small that its filter is full, and most keys are spilled. */
  @ParameterizedTest
  @CsvSource({"200000, 100000", "1000000, 100000000", "3, 100000"})
  void firstsComeInOrderFromManyTasksInAnyHeap(int keys, long heapBytes) throws IOException {
    List<String> lines =
        new ArrayList<>(
            new Random(keys)
                .ints(300_000, 0, keys)
                .mapToObj(id -> "https://example.org/a/long/path/to/" + id)
                .toList());
    Stream.of(5, 200_000).forEach(row -> lines.add(row, "x".repeat(400_000)));
    InputFiles input =
        new InputFiles(
            List.of(Files.write(folder.resolve("in"), lines).toString()), new LocalDefaults());
    InputTable files =
        new InputTable("in", input, Format.LINES, Dialect.usualFor(Format.LINES), warning -> {});
    LocalTable table = new LocalTable(KeyedTable.of(files, List.of(), files.scanHere(4)), false, 4);
    Path temporary = Files.createDirectory(folder.resolve("temporary"));

    LocalDedup dedup = new LocalDedup(table, null, new Machine(4, heapBytes, temporary));
    dedup.keepFirsts();
    dedup.write(new org.apache.hadoop.fs.Path(folder.resolve("draft").toUri()), false);

    List<String> written = new ArrayList<>();
    try (Stream<Path> parts = Files.list(folder.resolve("draft"))) {
      for (Path part : parts.sorted().toList()) {
        written.addAll(Files.readAllLines(part));
      }
    }
    assertThat(table.tasks()).hasSizeGreaterThan(2);
    assertThat(written.equals(lines.stream().distinct().toList()))
        .as("the first of each line, in order")
        .isTrue();
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void theProgressBarShowsBytesRateAndTimeLeft() {
    assertThat(ProgressBar.line(500_000_000, 2_000_000_000, 25))
        .isEqualTo("[######------------------] 500 of 2,000 MB read, 20 MB/s, 1:15 left");
  }

  @Test
  void completionOffersCommandsAndOptions() throws Exception {
    Path script =
        Files.writeString(folder.resolve("completion"), Run.of("completion").succeeded().out());
    Process bash =
        new ProcessBuilder(
                "bash",
                "-c",
                """
        source "$0"
        offer() { COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"; _complete_bloomfold; echo "${COMPREPLY[*]}"; }
        offer bloomfold ded; offer bloomfold dedup --rete
        """,
                script.toString())
            .start();
    assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8))
        .isEqualTo("dedup\n--retention\n");
  }
}
