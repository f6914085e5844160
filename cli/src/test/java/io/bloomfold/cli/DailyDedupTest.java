package io.bloomfold.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code dedup} on tables, with URL rules and with a state, and the {@code state} commands. */
class DailyDedupTest {
  @TempDir private Path folder;

  private Path file(String name, String content) throws IOException {
    return Files.writeString(folder.resolve(name), content, ISO_8859_1);
  }

  private Run daily(Path input, String output, Object... more) {
    List<Object> arguments =
        new ArrayList<>(List.of("dedup", input, "--state", folder + "/seen", "-o"));
    arguments.add(output.equals("-") ? output : folder.resolve(output));
    arguments.addAll(List.of(more));
    return Run.of(arguments.toArray());
  }

  private List<String> lines(String output) {
    return Run.of("uniq", folder.resolve(output)).succeeded().out().lines().toList();
  }

  @Test
  void aCompositeKeyKeepsItsOrder() throws IOException {
    daily(file("1.csv", "host,path\na,b\n"), "-").succeeded();
    Path swapped = file("2.jsonl", "{\"Path\": \"b\", \"host\": \"a\"}\n");

    daily(swapped, "-", "--column", "path,host")
        .failed(1, "[host, path], but this run has [path, host]");
    assertThat(daily(swapped, "2", "--column", "host,path").succeeded().err())
        .containsPattern("seen before: +1");
  }

  @Test
  void jsonIsCheckedEvenWhenWholeLinesAreCompared() throws IOException {
    Run.of("dedup", file("pretty.json", "[\n{\n},\n{\n}\n]\n"), "-o", "-")
        .failed(1, "one object a line");
  }

  @Test
  void eachUrlComesOnceAsItWasSpelledWhateverTheFormat() throws IOException {
    Path first =
        file(
            "1.txt",
            "\u00ef\u00bb\u00bfHTTP://A.example/#x\r\n\r\nhttp://a.example\r\nnot a URL\r\ncaf\u00e9");
    assertThat(daily(first, "new/1", "--normalize").succeeded().err())
        .containsPattern("rows out: +3\nduplicates: +1\nseen before: +0\nunparsable URLs: +2\n");
    assertThat(daily(first, "new/1", "--normalize", "--overwrite").succeeded().err())
        .contains("finished earlier");
    assertThat(lines("new/1")).containsExactly("HTTP://A.example/#x", "not a URL", "caf\u00e9");

    Path second =
        file(
            "2.csv", "n,URL\n007,http://a.example:80\n008,http://b.example\n009,\n010,caf\u00e9\n");
    assertThat(daily(second, "-", "--normalize", "--column", "url").succeeded().out())
        .isEqualTo("n,URL\n008,http://b.example\n009,\n");
    Path third =
        file(
            "3.jsonl",
            "{\"url\": \"http:\\/\\/b.example\"}\n{ \"n\": 1.50, \"url\":\"c.example\" }\n{}\n");
    assertThat(daily(third, "-", "--normalize", "--column", "url").succeeded().out())
        .isEqualTo("{ \"n\": 1.50, \"url\":\"c.example\" }\n{}\n");

    daily(first, "new/2").failed(1, "URL rules v2, but this run has none");
    String state = folder + "/seen";
    assertThat(Run.of("state", "show", state).succeeded().out())
        .containsPattern("keys: +5\n")
        .contains("new/1");
    Run.of("state", "forget", state, 1).succeeded();
    Run.of("state", "compact", state).succeeded();
    Run.of("state", "rebuild", state).succeeded();
    assertThat(Run.of("state", "show", state, "--json").succeeded().out())
        .contains("\"keys\":2", "\"runs\":[{\"id\":2,");
    daily(first, "new/1", "--normalize").failed(1, "--overwrite");
    daily(first, "new/1", "--normalize", "--overwrite").succeeded();
    assertThat(lines("new/1")).hasSize(3);
  }

  @Test
  void anApproximateStateRemembersItsRateAndReportsItsLoss() throws IOException {
    daily(file("1", "a\nb\n"), "new/1", "--approximate", "--fpp", "1e-9").succeeded();
    Run second = daily(file("2", "b\nc\nc\n"), "-", "--approximate").succeeded();
    assertThat(second.out()).isEqualTo("c\n");
    assertThat(second.err()).contains("expected lost:");
    daily(folder.resolve("2"), "new/3", "--fpp", "0.1").failed(2, "--fpp needs --approximate");
    Run.of("state", "show", folder + "/none").failed(1, "no dedup state");
    Run.of("state", "show", folder).failed(1, "not a dedup state");
    daily(folder, "-", "--approximate").failed(1, "overlaps the input");
  }

  @Test
  void withoutAStateTablesKeepWholeRowsAndThoseWithNoKey() throws IOException {
    String rows =
        IntStream.range(0, 20)
            .mapToObj(i -> "0" + i + ";http://u" + i + ".example;\"a\nb\"\n")
            .collect(Collectors.joining());
    Path table =
        file(
            "in.csv",
            "\u00ef\u00bb\u00bfn;Url;note\r\n"
                + rows
                + "01;http://U1.example;\"a\nb\"\n5;;\n5;;\n6;%;\n");
    Run run =
        Run.of("dedup", table, "--delimiter", ";", "--column", "url", "--normalize", "-o", "-")
            .succeeded();
    assertThat(run.out().toLowerCase(Locale.ROOT).lines())
        .startsWith("n;url;note")
        .containsExactlyInAnyOrderElementsOf(
            ("n;url;note\n" + rows + "5;;\n5;;\n6;%;\n").lines().toList());
    assertThat(run.err())
        .containsPattern(
            "rows in: +24\nrows out: +23\nduplicates: +1\nkept with no key: +2\nunparsable URLs: +1\n");
    Run.of("dedup", table, "-o", "-").failed(1, "--delimiter ';'");
    Run.of("dedup", table, "--delimiter", ";", "--normalize", "-o", "-").failed(1, "--column");
  }

  @Test
  void oddFilesLoseNoRow() throws IOException {
    String tsv = "url\ttitle\na\t\"Hamlet\nb\t\"x\" y\nc\t12\"\n";
    assertThat(
            Run.of("dedup", file("in.tsv", tsv), "--column", "url", "-o", "-")
                .succeeded()
                .out()
                .lines())
        .containsExactlyInAnyOrderElementsOf(tsv.lines().toList());
    Path json = file("in.jsonl", "{\"k\":\"a\\udce9\"}\n{\"k\":\"a\\udce8\"}\n{\"k\":\"a?\"}\n");
    assertThat(Run.of("dedup", json, "--column", "k", "-o", "-").succeeded().out()).hasLineCount(3);
    daily(json, "out").failed(1, "--column");
    Run.of("dedup", file("in.csv", "a;b\n1;2\n"), "-o", "-").failed(1, "--delimiter ';'");

    try (SparkSession spark = TableCommandsTest.spark()) {
      spark
          .range(4)
          .selectExpr("id", "id % 2 AS _day")
          .write()
          .partitionBy("_day")
          .parquet(folder + "/days");
      spark.range(4, 6).write().mode("append").parquet(folder + "/days/stray");
    }
    Run.of("dedup", folder + "/days", "-o", folder + "/out").failed(1, "not one partitioned table");
    assertThat(Run.of("dedup", folder + "/days/*", "-o", folder + "/out").succeeded().err())
        .containsPattern("rows out: +6\n");
  }

  @Test
  void compressedJsonAndParquetWork() throws IOException {
    Path json = folder.resolve("in.jsonl.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(json))) {
      out.write(
          "{\"id\": 1}\n{\"id\":1}\n{\"id\":1}\n{\"id\": null}\n{\"id\": \"\"}\n".getBytes(UTF_8));
    }
    assertThat(Run.of("dedup", json, "--column", "ID", "-o", "-").succeeded().out())
        .hasLineCount(3);
    Run.of("dedup", json, "--column", "url", "-o", "-")
        .failed(1, "no column \"url\"; its columns are [id]");
    try (SparkSession spark = TableCommandsTest.spark()) {
      spark
          .range(100)
          .selectExpr("id % 90 AS key", "array(id) AS more")
          .write()
          .parquet(folder + "/in");
    }
    assertThat(daily(folder.resolve("in"), "out", "--column", "key").succeeded().err())
        .containsPattern("rows out: +90\n");
    try (SparkSession spark = TableCommandsTest.spark()) {
      assertThat(spark.read().parquet(folder + "/out").where("key = more[0]").count())
          .isEqualTo(90);
    }
  }
}
