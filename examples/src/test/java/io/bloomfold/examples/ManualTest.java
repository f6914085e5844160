package io.bloomfold.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.spark.BloomfoldExtensions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's Java is compiled, its SQL is run, and its links lead somewhere. */
class ManualTest {
  private static final String HINT = "/*+ BLOOMFOLD */";
  private static final Pattern LINK = Pattern.compile("]\\(([^)#]*)(?:#([^)]+))?\\)");

  /** The names that a snippet may use without declaring them. */
  private static final String SURROUNDINGS =
      """
      import static org.apache.spark.sql.functions.col;
      import io.bloomfold.*;
      import io.bloomfold.hadoop.*;
      import io.bloomfold.spark.*;
      import java.time.Duration;
      import java.util.List;
      import org.apache.hadoop.io.*;
      import org.apache.spark.sql.*;
      import %s.Path;
      class Snippet%s {
        SparkSession spark;
        Dataset<Row> urls, visits, pages, gone, batch, history, fetches;
        org.apache.spark.api.java.JavaRDD<String> urlRdd;
        Filter filter;
        org.apache.hadoop.conf.Configuration conf;
        org.apache.hadoop.mapreduce.Job job;
        SequenceFile.Writer writer;
        SequenceFile.Reader reader;
        void run() throws Exception {
          %s
        }
      }
      """;

  static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Path.of("../docs"))) {
      return Stream.concat(Stream.of(Path.of("../README.md")), docs)
          .filter(page -> page.toString().endsWith(".md"))
          .toList();
    }
  }

  private static List<String> snippets(String language) throws IOException {
    Pattern block = Pattern.compile("(?s)```" + language + "\n(.*?)```");
    List<String> all = new ArrayList<>();
    for (Path page : pages()) {
      block.matcher(Files.readString(page)).results().forEach(found -> all.add(found.group(1)));
    }
    assertThat(all).isNotEmpty();
    return all;
  }

  @Test
  void theJavaCompiles(@TempDir Path folder) throws IOException {
    List<String> arguments =
        new ArrayList<>(List.of("-proc:none", "-cp", System.getProperty("java.class.path")));
    for (String snippet : snippets("java")) {
      String paths = snippet.contains("new Path(") ? "org.apache.hadoop.fs" : "java.nio.file";
      String source = SURROUNDINGS.formatted(paths, arguments.size(), snippet);
      arguments.add(
          Files.writeString(folder.resolve("Snippet" + arguments.size() + ".java"), source)
              .toString());
    }
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int code =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, errors, arguments.toArray(String[]::new));
    assertThat(code).as(errors.toString(UTF_8)).isZero();
  }

  @Test
  void theSqlDedupsOrFindsTheBlockedVisits() throws Exception {
    try (SparkSession spark =
        SparkSession.builder()
            .config("spark.sql.extensions", BloomfoldExtensions.class.getName())
            .getOrCreate()) {
      spark
          .read()
          .option("sep", "\t")
          .csv("data/visits.tsv")
          .toDF("url", "visitor")
          .createTempView("visits");
      spark.read().text("data/watch-list.txt").toDF("url").createTempView("blocked");
      spark.sql("SELECT url, visitor AS fetched FROM visits").createTempView("fetches");
      for (String query : String.join(";", snippets("sql")).split(";", -1)) {
        Dataset<Row> result = spark.sql(query);
        if (query.contains(HINT)) {
          assertThat(result.queryExecution().executedPlan().toString()).contains("Bloomfold");
          assertThat(result.collectAsList())
              .containsExactlyInAnyOrderElementsOf(
                  spark.sql(query.replace(HINT, "")).collectAsList());
        } else {
          assertThat(result.collectAsList().stream().map(row -> row.mkString("\t")))
              .containsAll(Samples.watchedVisits())
              .hasSizeLessThan(Samples.watchedVisits().size() + 30);
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void theLinksLeadSomewhere(Path page) throws IOException {
    for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      assertThat(target).exists();
      if (link.group(2) != null) {
        assertThat(
                Files.readAllLines(target).stream()
                    .filter(line -> line.startsWith("#"))
                    .map(ManualTest::anchor))
            .as(target.toString())
            .contains(link.group(2));
      }
    }
  }

  private static String anchor(String heading) {
    return heading.replaceAll("^#+ |[^\\w -]", "").replace(' ', '-').toLowerCase(Locale.ROOT);
  }
}
