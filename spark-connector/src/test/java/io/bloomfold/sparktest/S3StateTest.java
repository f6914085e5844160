package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.bloomfold.BloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.hadoop.HadoopFilters;
import io.bloomfold.hadoop.internal.files.FilterUpdate;
import io.bloomfold.spark.DedupRun;
import io.bloomfold.spark.DedupState;
import io.bloomfold.sparktest.S3Server.Fate;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A state, its outputs and a filter on a real S3 server, through s3a. {@code ci/s3} runs this. */
@Tag("s3")
class S3StateTest {
  private static final List<String> FIRST = Days.urls(0, 300);
  private static final List<String> SECOND = Days.urls(1, 300);
  private static final List<String> THIRD = Days.urls(2, 300);

  private static S3Server server;

  private final SparkSession spark = TestSpark.local();
  private final List<String> warnings = new CopyOnWriteArrayList<>();
  private String home;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new S3Server(folder);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @BeforeEach
  void connect() {
    server.settings().forEach(spark.conf()::set);
    moveHome();
  }

  private void moveHome() {
    server.follow((method, path) -> Fate.PASS);
    home = "s3a://bucket/" + UUID.randomUUID();
  }

  private DedupState state() {
    return DedupState.exact(spark, home + "/state").withWarnings(warnings::add);
  }

  private DedupRun run(boolean append, List<String> urls, String name) throws IOException {
    Dataset<Row> batch = Days.batch(spark, urls);
    return append
        ? state()
            .withBatchId(name)
            .appendNewRows(batch, DedupState.Target.files(home + "/out/table", Days.TWO_FILES))
        : state().writeNewRows(batch, home + "/out/" + name, Days.TWO_FILES);
  }

  private void assertEachUrlCameOnce(List<List<String>> batches) {
    assertThat(
            Days.sorted(
                spark.read().option("recursiveFileLookup", true).text(home + "/out").toDF("url")))
        .isEqualTo(batches.stream().flatMap(List::stream).distinct().sorted().toList());
  }

  private static boolean changes(String method) {
    return !method.equals("GET") && !method.equals("HEAD");
  }

  /** To the store, a process that is killed is one whose requests no longer arrive. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRunThatIsKilledBeforeAnyChangeCanBeRunAgain(boolean append) throws IOException {
    int step = 0;
    for (boolean killed = true; killed; step++) {
      moveHome();
      run(append, FIRST, "first");
      AtomicInteger left = new AtomicInteger(step);
      server.follow(
          (method, path) ->
              (changes(method) ? left.decrementAndGet() : left.get()) < 0
                  ? Fate.REFUSE
                  : Fate.PASS);
      Throwable failure = catchThrowable(() -> run(append, SECOND, "second"));
      killed = left.get() < 0;
      assertThat(killed || failure == null).isTrue();

      server.follow((method, path) -> Fate.PASS);
      // Either batch may come next.
      if (step % 2 == 0) {
        run(append, SECOND, "second");
      }
      run(append, THIRD, "third");
      run(append, SECOND, "second");
      assertEachUrlCameOnce(List.of(FIRST, SECOND, THIRD));
    }
    assertThat(step).isGreaterThan(10);
    assertThat(warnings).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"false, PASS", "true, PASS", "false, IGNORE_CONDITION", "true, IGNORE_CONDITION"})
  void ofTwoWritersThatCommitInTheSameMomentOneWins(boolean append, Fate fate) throws Exception {
    for (int round = 0; round < 3; round++) {
      moveHome();
      run(append, FIRST, "first");
      CountDownLatch both = new CountDownLatch(2);
      server.follow(
          (method, path) -> {
            if (method.equals("PUT") && path.contains("manifest-0000000003")) {
              both.countDown();
              assertThat(both.await(1, TimeUnit.MINUTES)).isTrue();
            }
            return fate;
          });
      CompletableFuture<Throwable> other =
          CompletableFuture.supplyAsync(() -> catchThrowable(() -> run(append, THIRD, "third")));
      Throwable own = catchThrowable(() -> run(append, SECOND, "second"));

      assertThat(Stream.of(own, other.get()).filter(Objects::nonNull).toList())
          .singleElement()
          .asString()
          .contains("another run changed the state");
      assertEachUrlCameOnce(List.of(FIRST, own == null ? SECOND : THIRD));
      run(append, SECOND, "second");
      run(append, THIRD, "third");
      assertEachUrlCameOnce(List.of(FIRST, SECOND, THIRD));
    }
  }

  /** The other run starts while this one's first part file is being copied. */
  @ParameterizedTest
  @CsvSource({"false, /second/part-", "true, /table/part-"})
  void twoRunsMayPublishOneDraftAtOnce(boolean append, String part) throws IOException {
    run(append, FIRST, "first");
    AtomicBoolean first = new AtomicBoolean(true);
    server.follow(
        (method, path) -> {
          if (method.equals("PUT") && path.contains(part) && first.getAndSet(false)) {
            run(append, THIRD, "third");
          }
          return Fate.PASS;
        });
    assertThat(run(append, SECOND, "second").id()).isEqualTo(2);
    assertEachUrlCameOnce(List.of(FIRST, SECOND, THIRD));
  }

  @Test
  void aCommitWhoseAnswerIsLostStillCounts() throws IOException {
    Set<String> tried = ConcurrentHashMap.newKeySet();
    server.follow(
        (method, path) ->
            method.equals("PUT") && path.contains("manifest-") && tried.add(path)
                ? Fate.LOSE_ANSWER
                : Fate.PASS);
    run(false, FIRST, "first");
    run(true, SECOND, "second");
    // Each of five manifests has a claim, a proposal and a copy.
    assertThat(tried).hasSize(15);
    assertEachUrlCameOnce(List.of(FIRST, SECOND));
  }

  /** Holds back the first PUT to a path with this ending, until other work has ended. */
  private static void overtake(String ending, Fate fate, Callable<?> other) {
    AtomicBoolean first = new AtomicBoolean(true);
    server.follow(
        (method, path) -> {
          if (method.equals("PUT")
              && path.split("\\?", 2)[0].endsWith(ending)
              && first.getAndSet(false)) {
            other.call();
          }
          return fate;
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {".claim", ".proposal"})
  void aWriterWhoseRequestIsLateLosesNoRow(String request) throws IOException {
    run(false, FIRST, "first");
    overtake(request, Fate.IGNORE_CONDITION, () -> run(false, THIRD, "third"));
    assertThatThrownBy(() -> run(false, SECOND, "second"))
        .hasMessageContaining("another run changed the state");
    assertEachUrlCameOnce(List.of(FIRST, THIRD));
    run(false, SECOND, "second");
    assertEachUrlCameOnce(List.of(FIRST, SECOND, THIRD));
    assertThat(warnings).isEmpty();
  }

  /** Its proposal has been decided by then, so the other run finds it unfinished. */
  @Test
  void aWriterWhoseManifestIsLateIsFinishedByTheOther() throws IOException {
    run(false, FIRST, "first");
    overtake("/manifest-0000000003", Fate.IGNORE_CONDITION, () -> run(false, THIRD, "third"));
    assertThat(run(false, SECOND, "second").id()).isEqualTo(2);
    assertThat(state().runs()).map(DedupRun::id).containsExactly(1, 2, 3);
    assertEachUrlCameOnce(List.of(FIRST, SECOND, THIRD));
  }

  @Test
  void aRunIsRefusedWhileAnotherMovesTheOldOutputAside() throws IOException {
    Days.batch(spark, FIRST).coalesce(1).write().text(home + "/out/day");
    Callable<DedupRun> replace =
        () ->
            state()
                .replacingOutput()
                .writeNewRows(Days.batch(spark, SECOND), home + "/out/day", Days.TWO_FILES);
    List<Throwable> other = new CopyOnWriteArrayList<>();

    overtake("/old-success", Fate.PASS, () -> other.add(catchThrowable(replace::call)));
    assertThat(catchThrowable(replace::call)).isNull();
    assertThat(other).singleElement().asString().contains("another command is replacing");
    assertEachUrlCameOnce(List.of(SECOND));
  }

  private Configuration conf() {
    return spark.sessionState().newHadoopConf();
  }

  private org.apache.hadoop.fs.Path filter() {
    return new org.apache.hadoop.fs.Path(home + "/filter");
  }

  private Filter add(long key) throws IOException {
    return FilterUpdate.apply(
        filter(),
        conf(),
        () -> {
          BloomFilter filter = (BloomFilter) HadoopFilters.load(filter(), conf());
          filter.add(key);
          return filter;
        });
  }

  private void assertFilterHasOnly(long key) throws IOException {
    BloomFilter expected = BloomFilter.create(10, 0.01);
    expected.add(key);
    assertThat(HadoopFilters.load(filter(), conf())).isEqualTo(expected);
  }

  @Test
  void ofTwoUpdatesOfAFilterOneFails() throws IOException {
    FilterUpdate.apply(filter(), conf(), () -> BloomFilter.create(10, 0.01));
    List<Throwable> other = new CopyOnWriteArrayList<>();
    overtake("/filter", Fate.PASS, () -> other.add(catchThrowable(() -> add(2))));
    add(1);
    assertThat(other).singleElement().asString().contains("another command is replacing");
    assertFilterHasOnly(1);
  }

  /** A user has taken it for killed, and deleted its claim. */
  @Test
  void aStalledUpdateOfAFilterCannotOverwriteTheOneThatTookOver() throws IOException {
    HadoopFilters.save(BloomFilter.create(10, 0.01), filter(), conf());
    FileSystem system = filter().getFileSystem(conf());
    overtake(
        "/filter",
        Fate.PASS,
        () -> {
          system.delete(
              system.globStatus(new org.apache.hadoop.fs.Path(home + "/.*.claim"))[0].getPath(),
              false);
          return add(2);
        });
    assertThatThrownBy(() -> add(1)).hasMessageContaining("another command took over");
    assertFilterHasOnly(2);
  }

  @Test
  void sparksOwnWritersAndEveryKindOfMaintenanceWork() throws IOException {
    Set<String> seen = new HashSet<>();
    for (int day = 0; day < 10; day++) {
      List<String> urls = Days.urls(day, day == 0 ? 120_000 : 3000);
      seen.addAll(urls);
      state()
          .appendNewRows(
              Days.batch(spark, urls).selectExpr("url", day % 2 + " AS odd"),
              DedupState.Target.parquet(home + "/table", "odd"),
              "url");
    }
    assertThat(Days.sorted(spark.read().parquet(home + "/table")))
        .isEqualTo(seen.stream().sorted().toList());
    state().forget(1);
    state().compact();
    assertThat(state().newRows(Days.batch(spark, List.copyOf(seen))).count())
        .isEqualTo(Set.copyOf(Days.urls(0, 120_000)).size());
  }

  /** Prints the figures of the manual's table of requests. */
  @Test
  void aSmallBatchTakesFewRequests() throws IOException {
    // The other kind of stream would answer from a cache of its own. The setting needs a new
    // client.
    spark.conf().set("fs.s3a.input.stream.type", "classic");
    FileSystem.closeAll();
    state().seed(spark.range(0, 2_000_000).selectExpr("'https://example.org/' || id AS url"));
    for (int run = 1; run <= 8; run++) {
      Map<String, Integer> requests = new ConcurrentSkipListMap<>();
      server.follow(
          (method, path) -> {
            requests.merge(path.contains("list-type") ? "LIST" : method, 1, Integer::sum);
            return Fate.PASS;
          });
      Dataset<Row> batch =
          spark
              .range(run * 10_000L, (run + 1) * 10_000L)
              .selectExpr("'https://example.org/' || IF(id % 5 = 0, id, -id) AS url");
      DedupRun done = state().seed(batch);
      System.out.printf(
          "run %s: %s; reported: %s requests, %s bytes read, %s written%n",
          run, requests, done.storeRequests(), done.bytesRead(), done.bytesWritten());
      assertThat(done.newRows()).isEqualTo(8000);
      assertThat(requests.values().stream().mapToInt(count -> count).sum()).isLessThan(120);
    }
  }
}
