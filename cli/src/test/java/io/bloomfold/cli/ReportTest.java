package io.bloomfold.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.bloomfold.spark.BloomfoldExtensions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reports on one application, which has run once with filters and once without. */
class ReportTest {
  private static final String TITLE = "join \u001b[2J\u202e\n%s";

  @TempDir private static Path folder;

  /** One plain file. */
  private static Path stock;

  /** Rolled and compressed. */
  private static Path filtered;

  @BeforeAll
  static void runApplications() throws IOException {
    stock = application(false);
    filtered = application(true);
  }

  private static Path application(boolean filters) throws IOException {
    Path logs = Files.createDirectories(folder.resolve("logs"));
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .appName("shop")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.eventLog.enabled", true)
            .config("spark.eventLog.dir", logs.toUri().toString())
            .config("spark.eventLog.compress", filters)
            .config("spark.eventLog.rolling.enabled", filters)
            .config("spark.sql.extensions", BloomfoldExtensions.class.getName())
            .config("spark.sql.autoBroadcastJoinThreshold", -1)
            .config("spark.sql.shuffle.partitions", 2)
            .config("spark.bloomfold.auto", filters)
            .config("spark.bloomfold.auto.minScanBytes", 0)
            .getOrCreate()) {
      table(spark, "sales", 100_000, "id % 10000 AS k", "md5(string(id)) AS note");
      table(spark, "orders", 10_000, "id AS k", "id % 10 AS kind");
      query(spark, TITLE, "SELECT max(note) FROM sales JOIN orders USING (k) WHERE kind = 1");
      query(
          spark,
          "distinct",
          "SELECT max(note) FROM (SELECT DISTINCT note, k FROM sales) WHERE k > rand() - 1");
      query(spark, "limit", "SELECT note FROM sales JOIN orders USING (k) LIMIT 3");
      query(spark, "full", "SELECT max(note) FROM sales FULL JOIN orders USING (k)");
      query(spark, "same size", "SELECT max(a.note) FROM sales a JOIN sales b USING (note)");
      String id = spark.sparkContext().applicationId();
      return logs.resolve(filters ? "eventlog_v2_" + id : id);
    }
  }

  private static void table(SparkSession spark, String name, int rows, String... columns) {
    String path = folder.resolve(name).toString();
    spark.range(rows).selectExpr(columns).write().mode("ignore").parquet(path);
    spark.read().parquet(path).createOrReplaceTempView(name);
  }

  private static void query(SparkSession spark, String title, String sql) {
    spark.sparkContext().setJobDescription(title);
    spark.sql(sql).collect();
  }

  private static JsonNode json(Path log) throws IOException {
    return new ObjectMapper().readTree(Run.of("report", "--json", log).succeeded().out());
  }

  private static JsonNode row(JsonNode table, String operation) {
    return table.findParents("operation").stream()
        .filter(row -> row.get("operation").asText().equals(operation))
        .findFirst()
        .orElseThrow(() -> new AssertionError(table));
  }

  @Test
  void withoutFiltersItEstimatesWhatTheyThenSave() throws IOException {
    JsonNode before = json(stock);
    JsonNode join = row(before.get("wouldSave"), "join");
    assertThat(join.get("tables").asText()).isEqualTo("sales");
    assertThat(join.get("rowsInVain").asLong()).isEqualTo(90_000);
    assertThat(row(before.get("wouldSave"), "dedup").get("rowsInVain").asLong()).isEqualTo(100_000);
    assertThat(
            before.get("wouldSave").findValues("savedBytes").stream()
                .mapToLong(JsonNode::asLong)
                .sum())
        .isCloseTo(
            before.get("shuffledBytes").asLong() - json(filtered).get("shuffledBytes").asLong(),
            withinPercentage(25));
    assertThat(before.get("queries")).map(JsonNode::asText).doesNotContain("limit");
    assertThat(before.get("complete").asBoolean()).isTrue();
    assertThat(before.get("filters")).isEmpty();
  }

  @Test
  void withFiltersItShowsWhatTheySavedAndWhichJoinsGotNone() throws IOException {
    JsonNode after = json(filtered);
    JsonNode join = row(after.get("filters"), "join");
    assertThat(join.get("tables").asText()).isEqualTo("sales");
    assertThat(join.get("savedRows").asLong()).isEqualTo(90_000);
    assertThat(join.get("savedBytes").asLong())
        .isCloseTo(
            row(json(stock).get("wouldSave"), "join").get("savedBytes").asLong(),
            withinPercentage(25));
    assertThat(join.get("waitMillis").asLong()).isPositive();
    assertThat(row(after.get("filters"), "dedup").get("savedRows").asLong()).isGreaterThan(90_000);
    // Spark plans a query before it announces it, and the first join is refused by then.
    assertThat(after.get("unfilteredJoins"))
        .map(one -> one.get("tables").asText())
        .containsExactly("sales to sales", "sales to orders");
    assertThat(after.at("/unfilteredJoins/0/reason").asText()).isNotBlank();
    assertThat(after.at("/unfilteredJoins/1/reason").asText()).contains("would pass");
  }

  @Test
  void aDirectorysOtherFilesAreLeftOutWithAWarning() throws IOException {
    Path mixed = Files.createDirectory(folder.resolve("mixed"));
    Files.writeString(mixed.resolve("README.txt"), "event logs\n");
    Files.createFile(mixed.resolve("just-started.inprogress"));
    Files.copy(stock, mixed.resolve("whole"));
    Run run = Run.of("report", "--json", mixed).succeeded();
    assertThat(run.out()).hasLineCount(1).contains("rowsInVain");
    assertThat(run.err())
        .contains("README.txt is not an event log", "just-started")
        .doesNotContain("snappy");
  }

  @Test
  void aDirectoryGivesEachOfItsLogsAndAQuerysTextStaysText() throws IOException {
    assertThat(Run.of("report", folder.resolve("logs"), "--top", 1).succeeded().out())
        .contains("Filters would save about", "Filters saved about", "and 1 more", "join ?[2J? %s")
        .matches("[ -~\n]+");
    assertThat(Run.of("report", "--json", folder.resolve("logs")).out())
        .hasLineCount(2)
        .matches("[ -~\n]+");
    assertThat(json(stock).get("queries")).map(JsonNode::asText).contains(TITLE);
  }

  @Test
  void aLogThatIsCutShortIsReadAsFarAsItGoes() throws IOException {
    String whole = Files.readString(stock);
    Path cut = folder.resolve("cut");
    Files.writeString(cut, whole.substring(0, whole.lastIndexOf("SQLExecutionEnd")));
    assertThat(Run.of("report", cut).succeeded().out())
        .contains("is read as far as it goes", "had not ended are left out: 1.");
    assertThat(json(cut).get("wouldSave")).isEqualTo(json(stock).get("wouldSave"));
  }

  @Test
  void cometsNameForAJoinsRowsAndItsScansWithoutALocationGiveTheSame() throws IOException {
    String log =
        Files.readString(stock)
            .replace("number of output rows", "Number of rows produced")
            .replace("\"Location\":", "\"Other\":");
    assertThat(json(Files.writeString(folder.resolve("comet"), log)).get("wouldSave"))
        .isEqualTo(json(stock).get("wouldSave"));
  }

  @Test
  void aCompressedLogThatIsCutShortIsReadToo() throws IOException {
    Path cut = folder.resolve("cut.zstd");
    try (Stream<Path> parts = Files.list(filtered)) {
      byte[] whole =
          Files.readAllBytes(
              parts.filter(part -> part.toString().endsWith(".zstd")).findFirst().orElseThrow());
      Files.write(cut, Arrays.copyOf(whole, whole.length - 20));
    }
    assertThat(json(cut).get("complete").asBoolean()).isFalse();
    assertThat(json(cut).get("filters")).isNotEmpty();
  }

  @Test
  void whatIsNoLogIsNamed() throws IOException {
    Run.of("report", Files.writeString(folder.resolve("notes"), "a,b\n1,2\n"))
        .failed(1, "notes is not an event log");
    Run.of("report", folder.resolve("missing")).failed(1, "no such file");
    Run.of("report", Files.createDirectory(folder.resolve("empty")))
        .failed(1, "holds no event log");
    Run.of("report", stock, "--top", 0).failed(2, "--top");
  }
}
