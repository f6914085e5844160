package io.bloomfold.sparktest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomfold.spark.DedupRun;
import io.bloomfold.spark.DedupState;
import io.bloomfold.spark.UrlRules;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DedupStateTest {
  private final SparkSession spark = TestSpark.local();
  private final Set<String> seen = new HashSet<>();

  @TempDir private Path folder;
  private DedupState state;
  private int outputs;

  @BeforeEach
  void open() {
    state = DedupState.exact(spark, folder + "/state");
  }

  private DedupRun run(List<String> urls, String output) throws IOException {
    return state.writeNewRows(Days.batch(spark, urls), folder + "/" + output, Days.TEXT, "url");
  }

  private List<String> run(List<String> urls) throws IOException {
    return Days.lines(Path.of(run(urls, "out" + ++outputs).output()));
  }

  private void assertGivesTheNewOnes(List<String> urls) throws IOException {
    assertThat(run(urls)).isEqualTo(Days.newAmong(urls, seen));
  }

  /** The days are merged several times, and some have more tasks than others. */
  @Test
  void thirtyDaysGiveEachUrlOnce() throws IOException {
    for (int day = 0; day < 30; day++) {
      assertGivesTheNewOnes(Days.urls(day, day % 10 == 5 ? 60_000 : 6000));
      if (day == 20) {
        state.compact();
      }
    }
    assertThat(state.runs().stream().mapToLong(DedupRun::newRows).sum()).isEqualTo(seen.size());
    long onDisk =
        Days.files(folder.resolve("state"), "").stream()
            .mapToLong(file -> file.toFile().length())
            .sum();
    assertThat(onDisk - state.sizeInBytes()).isBetween(1L, 20_000L);
  }

  @Test
  void anApproximateStateKeepsOnlyHashes() throws IOException {
    state = DedupState.approximate(spark, folder + "/state", 1e-4);
    for (int day = 0; day < 5; day++) {
      assertGivesTheNewOnes(Days.urls(day, 30_000));
    }
    assertThat(state.sizeInBytes()).isLessThan(9L * seen.size());
    assertThat(state.runs().get(4).expectedLost()).isBetween(1e-9, 1e-4 * 30_000);
    assertThatIOException()
        .isThrownBy(() -> state.forgetKeys(Days.batch(spark, List.of("a"))))
        .withMessageContaining("approximate");
    assertThatIOException().isThrownBy(() -> state.forget(1)).withMessageContaining("approximate");
    assertThatIOException().isThrownBy(state::rebuild).withMessageContaining("approximate");
  }

  @Test
  void wholeRowsComeAsTheyWereAndThoseWithNoKeyAreAllKept() throws IOException {
    state = state.withUrlRules(UrlRules.standard());
    Dataset<Row> rows =
        spark.sql(
            "SELECT * FROM VALUES (1, 'HTTP://A.example#x'), (2, 'http://a.example/'), (3, NULL), (4, ''), (5, ''), (6, '%'), (7, '%') t(n, url)");
    List<Row> kept = new ArrayList<>();
    DedupRun first =
        state.writeNewRows(
            rows, folder + "/a", (result, directory) -> kept.addAll(result.collectAsList()), "url");
    assertThat(kept).containsExactlyElementsOf(rows.where("n NOT IN (2, 7)").collectAsList());
    assertThat(List.of(first.rowsIn(), first.newRows(), first.keylessRows(), first.unparsedUrls()))
        .containsExactly(7L, 2L, 3L, 2L);
    assertThat(run(List.of("http://a.example:80/", "%", "%%"))).containsExactly("%%");
  }

  @Test
  void aWriterThatIgnoresItsDirectoryGetsAWarning() throws IOException {
    List<String> warnings = new ArrayList<>();
    state = state.withWarnings(warnings::add);
    run(List.of("a"));
    state.writeNewRows(Days.batch(spark, List.of("a")), folder + "/none", (rows, to) -> {});
    assertThat(warnings).isEmpty();
    state.writeNewRows(
        Days.batch(spark, List.of("b")),
        folder + "/out",
        (rows, to) -> Days.TEXT.write(rows, folder + "/table"));
    assertThat(warnings).singleElement().asString().contains("outside the commit");
  }

  @Test
  void aRunIsPrintedOrReplacesAnOutputAndReportsItsCounts() throws IOException {
    state = DedupState.approximate(spark, folder + "/state", 1e-9);
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    state.printNewRows(Days.batch(spark, List.of("a", "a", "b")), printed, Days.TEXT);
    assertThat(printed.toString(UTF_8)).isEqualTo("a\nb\n");

    Files.writeString(Files.createDirectory(folder.resolve("out")).resolve("part-old"), "old");
    List<String> urls = List.of("b", "c", "c", "c");
    state = DedupState.approximate(spark, folder + "/state");
    assertThatIOException().isThrownBy(() -> run(urls, "out")).withMessageContaining("exists");
    state = state.replacingOutput();
    DedupRun run = run(urls, "out");
    assertThat(Days.lines(folder.resolve("out"))).containsExactly("c");
    assertThat(List.of(run.seenBefore(), run.duplicates())).containsExactly(1L, 2L);
    assertThat(run.finishedEarlier()).isFalse();
    assertThat(run(urls, "out").finishedEarlier()).isTrue();
  }

  @Test
  void aRunThatItsWriterRefusesLeavesNothing() throws IOException {
    DedupState.Writer strict =
        new DedupState.Writer() {
          @Override
          public void write(Dataset<Row> rows, String directory) throws IOException {
            Days.TEXT.write(rows, directory);
          }

          @Override
          public void check(DedupRun run) throws IOException {
            throw new IOException("only " + run.rowsIn());
          }
        };
    assertThatIOException()
        .isThrownBy(
            () -> state.writeNewRows(Days.batch(spark, List.of("a")), folder + "/out", strict))
        .withMessage("only 1");
    assertThat(folder.toFile().list()).containsOnly("state");
    assertThat(state.runs()).isEmpty();
  }

  @Test
  void thePartsOfACompositeKeyStayApart() throws IOException {
    Dataset<Row> rows =
        spark.sql(
            "SELECT * FROM VALUES ('a', 'b'), ('ab', ''), ('ab', NULL), ('', 'ab'), ('a', 'b')");
    assertThat(
            state
                .writeNewRows(rows, folder + "/a", (result, directory) -> result.count())
                .newRows())
        .isEqualTo(4);
  }

  @Test
  void aFinishedBatchKeepsItsOutput() throws IOException {
    List<String> urls = Days.urls(0, 100);
    int id = run(urls, "day").id();
    List<String> first = Days.lines(folder.resolve("day"));
    assertThat(run(urls, "day").id()).isEqualTo(id);
    assertThatIOException()
        .isThrownBy(() -> run(Days.urls(1, 100), "day"))
        .withMessageContaining("rows of run 1");
    assertThat(Days.lines(folder.resolve("day"))).isEqualTo(first).isNotEmpty();
    Files.move(folder.resolve("day"), folder.resolve("fetched"));
    assertThatIOException().isThrownBy(() -> run(urls, "day")).withMessageContaining("is gone");
    assertThat(run(urls)).isEmpty();
    assertThat(run(List.of())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aForgottenRunsUrlsAreNewAgain(boolean compacted) throws IOException {
    assertGivesTheNewOnes(Days.urls(0, 3000));
    List<String> second = run(Days.urls(1, 3000));
    if (compacted) {
      state.compact();
    }
    long before = state.sizeInBytes();
    state.forget(2);
    assertThat(run(Days.urls(1, 3000))).isEqualTo(second);
    assertThat(run(second)).isEmpty();
    state.forget(3);
    state.compact();
    assertThat(state.sizeInBytes()).isLessThan(before);
    assertThat(state.runs()).extracting(DedupRun::id).containsExactly(1, 4);
    assertGivesTheNewOnes(Days.urls(1, 3000));
    assertThatIOException().isThrownBy(() -> state.forget(2)).withMessageContaining("no run 2");
  }

  @Test
  void aRunWithOtherSettingsIsRefused() throws IOException {
    run(List.of("a"));
    DedupState exact = state;
    state = DedupState.approximate(spark, folder + "/state", 0.01);
    assertThatIOException()
        .isThrownBy(() -> run(List.of("b")))
        .withMessageContaining("mode exact, but this run has approximate");
    state = exact.withUrlRules(UrlRules.standard());
    assertThatIOException()
        .isThrownBy(() -> run(List.of("b")))
        .withMessageContaining("URL rules none, but this run has v2");
    assertThatIOException()
        .isThrownBy(
            () -> exact.writeNewRows(spark.range(3).toDF("url"), folder + "/ids", Days.TEXT))
        .withMessageContaining("key type bytes, but this run has integer");
    assertThatIOException()
        .isThrownBy(
            () ->
                exact.writeNewRows(
                    Days.batch(spark, List.of("b")), folder + "/state/out", Days.TEXT))
        .withMessageContaining("overlaps the state");
  }

  @Test
  void ofTwoRunsAtOnceOneFailsAndLeavesNothing() throws IOException {
    assertGivesTheNewOnes(Days.urls(0, 500));
    DedupState.Writer overtaken =
        (rows, directory) -> {
          Days.TEXT.write(rows, directory);
          assertGivesTheNewOnes(Days.urls(2, 500));
          assertGivesTheNewOnes(Days.urls(3, 500));
        };
    assertThatIOException()
        .isThrownBy(
            () ->
                state.writeNewRows(
                    Days.batch(spark, Days.urls(1, 500)), folder + "/slow", overtaken))
        .withMessageContaining("another run changed the state");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("state", "out1", "out2", "out3");
    assertGivesTheNewOnes(Days.urls(1, 500));
  }

  @Test
  void anInputThatChangesBetweenItsReadsFailsTheRun() throws IOException {
    Path file = Files.writeString(folder.resolve("in"), "a\nb\n");
    DedupState.Writer late =
        (rows, directory) -> {
          Files.writeString(file, "b\na\n");
          Days.TEXT.write(rows, directory);
        };
    assertThatThrownBy(
            () ->
                state.writeNewRows(
                    spark.read().text(file.toString()).toDF("url"), folder + "/out", late))
        .hasStackTraceContaining("the input changed");
    assertThat(state.runs()).isEmpty();
  }

  @Test
  void aRandomBatchIsStoredFirst() throws IOException {
    // Unlike sample() and rand(), which keep their seed, this gives other keys on every read.
    Column url =
        udf(() -> UUID.randomUUID().toString(), DataTypes.StringType).asNondeterministic().apply();
    state.writeNewRows(spark.range(900).select(url.as("url")), folder + "/out", Days.TEXT);
    assertThat(Days.lines(folder.resolve("out"))).hasSize(900);
    assertThat(run(Days.lines(folder.resolve("out")))).isEmpty();
  }

  /** A key file has its keys, then its filters, and then 28 bytes of index. */
  @ParameterizedTest
  @CsvSource({
    ".keys, filter",
    ".keys, flip",
    ".keys, cut",
    ".keys, delete",
    "0002, flip",
    "0002, delete"
  })
  void aDamagedStateIsRefusedAndItsFilterCanBeRebuilt(String ending, String harm)
      throws IOException {
    assertGivesTheNewOnes(Days.urls(0, 200));
    Path file = Days.files(folder.resolve("state"), ending).get(0);
    byte[] bytes = Files.readAllBytes(file);
    bytes[harm.equals("filter") ? bytes.length - 50 : bytes.length / 2] ^= 1;
    Files.delete(file);
    if (!harm.equals("delete")) {
      Files.write(file, Arrays.copyOf(bytes, harm.equals("cut") ? 99 : bytes.length));
    }

    assertThatThrownBy(() -> run(Days.urls(1, 200), "refused")).hasMessageContaining("damaged");
    assertThat(folder.resolve("refused")).doesNotExist();
    if (harm.equals("filter")) {
      state.rebuild();
      assertGivesTheNewOnes(Days.urls(1, 200));
    } else {
      assertThatThrownBy(state::rebuild).hasMessageContaining("damaged");
    }
  }
}
