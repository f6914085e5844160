package io.bloomfold.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.Filter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that read tables: {@code join}, and {@code build} on Spark. */
class TableCommandsTest {
  @TempDir private Path folder;

  private Path file(String name, String content) throws IOException {
    return Files.writeString(folder.resolve(name), content, ISO_8859_1);
  }

  static SparkSession spark() {
    return SparkSession.builder()
        .master("local[1]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", false)
        .getOrCreate();
  }

  @Test
  void csvValuesComeThroughAJoinUnchanged() throws IOException {
    Path left =
        file(
            "left.csv",
            "\u00ef\u00bb\u00bfID,name\r\n007,\"caf\u00e9, \"\"x\"\"\r\ny\"\r\n7, spaced \r\n,no key\r\n\r\n");
    Path right = file("right.tsv", "name\tid\nBond\t007\nnobody\t\n");
    Run run = Run.of("join", left, right, "--on", "id", "--type", "left", "-o", "-").succeeded();
    assertThat(run.out())
        .startsWith("ID,name,name_right\n")
        .contains("007,\"caf\u00e9, \"\"x\"\"\r\ny\",Bond\n", "7, spaced ,\n", ",no key,\n")
        .hasLineCount(5);
    assertThat(run.err()).containsPattern("rows out: +3").contains("broadcasts");
  }

  @Test
  void parquetIsJoinedThroughAFilterAndKeepsItsPartitionColumns() throws IOException {
    String left = folder + "/left";
    try (SparkSession spark = spark()) {
      spark
          .range(20_000)
          .selectExpr("id", "lpad(id % 2, 3, '0') AS day")
          .write()
          .partitionBy("day")
          .parquet(left);
    }
    Path right = file("right.jsonl", "{\"id\": 5, \"tags\": [\"a\"]}\n{\"id\": -1}\n");
    Run run;
    System.setProperty("spark.sql.autoBroadcastJoinThreshold", "-1");
    try {
      run = Run.of("join", left, right, "--on", "id", "-o", folder + "/out").succeeded();
    } finally {
      System.clearProperty("spark.sql.autoBroadcastJoinThreshold");
    }
    assertThat(run.err()).containsPattern("rows out: +1\n").containsPattern("rows probed: +20000");
    try (SparkSession spark = spark()) {
      assertThat(spark.read().parquet(folder + "/out").toJSON().collectAsList())
          .containsExactly("{\"id\":5,\"day\":\"001\",\"tags\":\"[\\\"a\\\"]\"}");
    }
    Run.of("build", left, "--column", "ID", "--kind", "bitmap", "-o", folder + "/ids").succeeded();
    assertThat(Filter.load(folder.resolve("ids")).approximateCount()).isEqualTo(20_000);
  }

  @Test
  void jsonValuesComeThroughAJoinUnchanged() throws IOException {
    String fields =
        "\"p\":1.50,\"e\":1e+16,\"m\":{ },\"s\":\"\\u00e9\\\"\",\"n\":null,\"x\":NaN,\"l\":[1, \"]\"]";
    Path left = file("left.jsonl", "{\"id\":1,\"v\":7}\n  {\"id\": 2 , " + fields + "}\n");
    Path right = file("right.csv", "id,v\n2,\"a\"\"b\"\n3,\n");
    assertThat(
            Run.of("join", left, right, "--on", "id", "--type", "full", "-o", "-")
                .succeeded()
                .out()
                .lines())
        .containsExactlyInAnyOrder(
            "{\"id\":1,\"v\":7}",
            "{\"id\":2," + fields + ",\"v_right\":\"a\\\"b\"}",
            "{\"id\":\"3\",\"v_right\":null}");
    Run.of("build", left, "--column", "id", "-o", folder + "/ids").succeeded();
    assertThat(Filter.load(folder.resolve("ids")).mightContain(2)).isTrue();
  }

  @Test
  void aValueThatTheOutputCannotHoldIsRefused() throws IOException {
    Path right = file("right.csv", "line\n\"a\nb\"\n");
    Run.of(
            "join",
            file("left.txt", "a\n"),
            right,
            "--on",
            "line",
            "--type",
            "right",
            "-o",
            folder + "/1")
        .failed(1, "a line cannot hold");
    Path latin = file("latin.csv", "id,name\n1,caf\u00e9\n");
    Run.of("join", file("left.jsonl", "{\"id\":1}"), latin, "--on", "id", "-o", folder + "/2")
        .failed(1, "name has text that is not UTF-8");
  }

  @Test
  void parquetKeepsItsMicrosecondsAndNeverLosesAPartitionColumn() throws IOException {
    try (SparkSession spark = spark()) {
      spark
          .sql(
              "SELECT 1 AS id, TIMESTAMP_NTZ'2026-01-02 03:04:05.678901' AS at, explode(array('jan', 'feb')) AS month, 1 AS day")
          .write()
          .partitionBy("month", "day")
          .parquet(folder + "/t");
    }
    Run join =
        Run.of("join", file("left.jsonl", "{\"id\":1}"), folder + "/t", "--on", "id", "-o", "-");

    assertThat(join.succeeded().out()).contains("\"2026-01-02T03:04:05.678901\",\"month\":\"jan\"");
    Run.of("dedup", folder + "/t/month=*", "-o", folder + "/out")
        .failed(1, "day=1 would lose its column");
  }

  @Test
  void aStreamingSinkGivesOnlyTheRowsThatItCommitted() throws Exception {
    String sink = folder + "/sink";
    try (SparkSession spark = spark()) {
      spark.range(4).write().parquet(folder + "/source");
      spark
          .readStream()
          .schema("id LONG")
          .parquet(folder + "/source")
          .writeStream()
          .option("checkpointLocation", folder + "/checkpoint")
          .trigger(Trigger.AvailableNow())
          .start(sink)
          .awaitTermination();
    }
    DuckDb.write(Path.of(sink, "part-uncommitted.parquet"), "SELECT 99::BIGINT AS id");
    Run.of("dedup", sink, "-o", folder + "/out").succeeded();
    assertThat(DuckDb.rows(folder.resolve("out"))).containsExactly("0", "1", "2", "3");
  }

  @Test
  void aJoinOnANestedKeyLosesNoKeyAndAddsNoField() throws IOException {
    Path left = file("left.jsonl", "{\"m\": {\"id\": 1}}\n{\"m\": {\"id\": 2}}\n");
    Path right = file("right.csv", "m.id,v\n1,a\n3,b\n");
    assertThat(
            Run.of("join", left, right, "--on", "m.id", "--type", "full", "-o", "-")
                .succeeded()
                .out()
                .lines())
        .containsExactlyInAnyOrder(
            "{\"m\":{\"id\": 1},\"m.id\":\"1\",\"v\":\"a\"}",
            "{\"m\":{\"id\": 2}}",
            "{\"m.id\":\"3\",\"v\":\"b\"}");
    assertThat(
            Run.of("join", right, left, "--on", "m.id", "--type", "right", "-o", "-")
                .succeeded()
                .out()
                .lines())
        .containsExactlyInAnyOrder("m.id,v,m", "1,a,\"{\"\"id\"\": 1}\"", "2,,\"{\"\"id\"\": 2}\"");
  }

  @Test
  void jsonLinesAreJoinedOnSeveralColumns() throws IOException {
    Path left =
        file(
            "left.jsonl",
            "{\"a.b\": 1, \"c\": \"x\"}\n{\"a.b\": 2, \"c\": \"x\", \"big\": 12345678901234567890.5}");
    Path right = file("right.csv", "c,a.b\nx,1\n");
    assertThat(
            Run.of("join", left, right, "--on", "a.b,c", "--type", "anti", "-o", "-")
                .succeeded()
                .out())
        .isEqualTo("{\"a.b\":2,\"c\":\"x\",\"big\":12345678901234567890.5}\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "counting"})
  void aBuildOnSparkGivesTheBytesOfALocalOne(String kind) throws IOException {
    Path lines = file("keys.txt", "a\ncaf\u00c3\u00a9\na\n");
    Path table = file("keys.csv", "n;URL\n1;a\n2;\"caf\u00c3\u00a9\"\n3;\n4;a");
    String local = Run.of("build", lines, "--kind", kind, "-o", "-").succeeded().out();
    assertThat(
            Run.of("build", lines, "--kind", kind, "--master", "local[2]", "-o", "-")
                .succeeded()
                .out())
        .isEqualTo(local);
    assertThat(
            Run.of("build", table, "--kind", kind, "--column", "url", "--delimiter", ";", "-o", "-")
                .succeeded()
                .out())
        .isEqualTo(local);
  }

  @Test
  void badTablesAreRefusedWithTheirCause() throws IOException {
    Path good = file("good.csv", "id,x\n1,2\n");
    Path out = folder.resolve("out");
    Map<Path, String> causes =
        Map.of(
            file("other.csv", "key,x\n1,2\n"), "no column \"id\"; its columns are [key, x]",
            file("semicolon.csv", "key;x\n1;2\n"), "--delimiter ';'",
            file("short.csv", "id,y\n1,2\n3\n"), "short.csv, line 3: the row has 1 fields",
            file("open.csv", "id,y\n1,\"2\n3,4\n"), "open.csv, line 2: a quote is never closed",
            file("wide.csv", "\u00ff\u00fei\0d\0"), "UTF-16",
            file("cut.jsonl", "{\"id\": 1}\n{\"id\": "), "cut.jsonl, offset 10: malformed JSON");
    causes.forEach(
        (table, cause) -> Run.of("join", good, table, "--on", "id", "-o", out).failed(1, cause));
    Run.of("join", good, good, "--on", "id", "--type", "sideways", "-o", out).failed(2, "sideways");
    Run.of("build", file("text.csv", "id\nx\n"), "--column", "id", "--integers", "-o", out)
        .failed(1, "bloomfold: the keys are 64-bit integers", "text: x");
    assertThat(out).doesNotExist();
  }
}
