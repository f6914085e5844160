package io.bloomfold.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.UrlNormalizer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The filter commands on columns of tables, and on normal forms. */
class FilterTablesTest {
  @TempDir private Path folder;
  private Path filter;

  @BeforeEach
  void nameTheFilter() {
    filter = folder.resolve("keys.bloom");
  }

  private Path file(String name, String content) throws IOException {
    return Files.writeString(folder.resolve(name), content, ISO_8859_1);
  }

  private void build(String lines, String options) {
    String command = "build --kind counting --expected 100 --fpp 1e-9 -o " + filter + options;
    Run.withInput(lines, (Object[]) command.split(" ")).succeeded();
  }

  @Test
  void aColumnIsAddedRemovedAndQueriedAsItsLinesWouldBe() throws IOException {
    build("a\nb\n", "");
    Run.of(
            "add",
            filter,
            file("more.jsonl", "{\"k\": 12}\n{\"k\": \"c,d\"}\n{}\n"),
            "--column",
            "k")
        .succeeded();
    Run.withInput("n;K\n1;a\n", "remove", filter, "--format", "csv", "--column", "k").succeeded();
    Filter changed = Filter.load(filter);
    build("b\n12\nc,d\n", "");
    assertThat(changed).isEqualTo(Filter.load(filter));

    Path table = file("rows.csv", "n,k\r\n1,a\r\n2,\"c,d\"\r\n3,\r\n\"4\n\",12\r\n");
    assertThat(Run.of("query", filter, table, "--column", "k").succeeded().out())
        .isEqualTo("n,k\n2,\"c,d\"\n\"4\n\",12\n");
    assertThat(Run.of("query", filter, table, "--column", "k", "--absent").succeeded().out())
        .isEqualTo("n,k\n1,a\n3,\n");
    Run.of("remove", filter, table, "--column", "k")
        .failed(1, "nothing was removed", "--skip-absent");
    assertThat(Filter.load(filter)).isEqualTo(changed);
  }

  @Test
  void textIsReadAsTheTypeThatTheFilterHolds() throws IOException {
    Path pairs = file("pairs.jsonl", "{\"host\": \"a\", \"port\": 80}\n");
    Run.of("build", pairs, "--column", "host,port", "--fpp", "1e-9", "-o", filter).succeeded();
    Path table = file("rows.tsv", "host\tport\na\t080\na\t81\n");
    assertThat(Run.of("query", filter, table, "--column", "host,port").succeeded().out())
        .isEqualTo("host\tport\na\t080\n");
    Run.of("query", filter, table, "--column", "host").failed(1, "never match");
    Run.of("add", filter, table, "--column", "port,host").failed(1, "\"host\" has the text: a");
    Run.withInput("a\n", "query", filter).failed(1, "2 columns", "--column");
  }

  @Test
  void parquetRowsGoToADirectory() throws IOException {
    build("3\n5\n", " --integers");
    String table = folder + "/table";
    try (SparkSession spark = TableCommandsTest.spark()) {
      spark
          .range(9)
          .selectExpr("id / 2 AS half", "struct(int(id) AS n) AS s")
          .write()
          .parquet(table);
    }
    Run.of("query", filter, table, "--column", "s.n").failed(1, "name a directory");
    Run.of("query", filter, table, "--column", "s.n", "-o", folder + "/out").succeeded();
    build("3\n", "");
    Run.of("add", filter, table, "--column", "s.n").failed(1, "\"s.n\"", "--integers");
    try (SparkSession spark = TableCommandsTest.spark()) {
      assertThat(spark.read().parquet(folder + "/out").toJSON().collectAsList())
          .containsExactly("{\"half\":1.5,\"s\":{\"n\":3}}", "{\"half\":2.5,\"s\":{\"n\":5}}");
    }
  }

  @Test
  void linesColumnsAndTheCoreAgreeOnNormalForms() throws IOException {
    String urls = "HTTP://A.example:80/?gclid=1\nnot a url\nhttp://b.example/\u00ff\n";
    build(urls, " --strip-tracking");
    CountingBloomFilter ofLines = CountingBloomFilter.load(filter);
    build("url\n" + urls, " --strip-tracking --format csv");
    assertThat(Filter.load(filter)).isEqualTo(ofLines);
    assertThat(ofLines.count(UrlNormalizer.named("v2").normalize("http://a.example"))).isEqualTo(1);

    String asked = "http://a.example/#top\nhttp://b.example/\u00fe\nnot a url\n";
    assertThat(Run.withInput(asked, "query", filter, "--normalize").succeeded().out())
        .isEqualTo("http://a.example/#top\nnot a url\n");
    Run.withInput(urls, "add", filter, "--strip-tracking").succeeded();
    Run.withInput(urls + urls, "remove", filter, "--strip-tracking").succeeded();
    assertThat(CountingBloomFilter.load(filter).fill()).isZero();
    Run.withInput("1\n", "build", "--integers", "--normalize", "-o", filter).failed(1, "for URLs");
  }
}
