package io.bloomfold.hadoop.internal.state;

import static io.bloomfold.hadoop.CopyingFileSystem.fail;
import static io.bloomfold.hadoop.CopyingFileSystem.interrupt;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.bloomfold.hadoop.CopyingFileSystem;
import io.bloomfold.hadoop.CopyingFileSystem.Order;
import io.bloomfold.hadoop.CopyingFileSystem.Step;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.Parallel;
import io.bloomfold.hadoop.internal.files.PrintedOutput;
import io.bloomfold.hadoop.internal.state.store.RunArchives;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commit of a run and its output, wherever it stops or is overtaken. */
@Tag("slow")
class CommitTest {
  @TempDir private Path folder;

  private Crawl crawl(String scheme) throws IOException {
    return new Crawl(scheme, Files.createTempDirectory(folder, "crawl"));
  }

  /** Returns a crawl whose run "a" was killed at the first step that leaves a condition true. */
  private Crawl killedOnce(String scheme, Order order, Crawl.Condition condition)
      throws IOException {
    for (int step = 0; ; step++) {
      Crawl crawl = crawl(scheme);
      assertThat(fail(step, order, true, () -> crawl.run("a"))).isTrue();
      if (condition.holdsFor(crawl)) {
        return crawl;
      }
    }
  }

  private Crawl killedHalfMoved() throws IOException {
    return killedOnce("copying", Order.INTERLEAVED, crawl -> crawl.files("a").size() == 2);
  }

  @ParameterizedTest
  @CsvSource({
    "copying, ASCENDING, true",
    "copying, DESCENDING, true",
    "copying, INTERLEAVED, true",
    "copying, ASCENDING, false",
    "copying, INTERLEAVED, false",
    "hdfs, ASCENDING, true",
    "hdfs, ASCENDING, false"
  })
  void aRerunFinishesARunWhereverItStopped(String scheme, Order order, boolean halt)
      throws IOException {
    int step = 0;
    for (boolean failed = true; failed; step++) {
      Crawl crawl = crawl(scheme);
      failed = fail(step, order, halt, () -> crawl.run("a"));
      crawl.assertShowsOnlyWhatIsRecorded("a");
      boolean finished = crawl.finished().contains("a");
      assertThat(crawl.run("a").finishedEarlier()).isEqualTo(finished);
      crawl.assertPublished("a");
    }
    assertThat(step).isGreaterThan(10);
  }

  @ParameterizedTest
  @CsvSource({"copying, ASCENDING", "copying, INTERLEAVED", "hdfs, ASCENDING"})
  void anotherBatchFinishesARunThatWasRecorded(String scheme, Order order) throws IOException {
    int resumed = 0;
    boolean killed = true;
    for (int step = 0; killed; step++) {
      Crawl crawl = crawl(scheme);
      killed = fail(step, order, true, () -> crawl.run("a"));
      boolean unfinished = crawl.hasUnfinishedRun();
      crawl.run("b");
      crawl.assertPublished("b");
      if (crawl.finished().contains("a")) {
        crawl.assertPublished("a");
      } else {
        assertThat(crawl.home().resolve("a")).doesNotExist();
      }
      if (unfinished) {
        assertThat(crawl.home().toFile().list()).containsOnly("state", "a", "b");
        resumed++;
      }
    }
    assertThat(resumed).isGreaterThan(2);
  }

  @ParameterizedTest
  @CsvSource({"ASCENDING, false", "INTERLEAVED, true"})
  void theRunThatFinishesAnotherMayFailToo(Order order, boolean halt) throws IOException {
    int halfway = -1;
    for (int files = 0; files < 2; ) {
      Crawl trial = crawl("copying");
      assertThat(fail(++halfway, order, true, () -> trial.run("a"))).isTrue();
      files = trial.files("a").size();
    }
    boolean failed = true;
    for (int step = 0; failed; step++) {
      Crawl crawl = crawl("copying");
      fail(halfway, order, true, () -> crawl.run("a"));
      failed = fail(step, order, halt, () -> crawl.run("b"));
      crawl.assertShowsOnlyWhatIsRecorded("a");
      crawl.run("b");
      crawl.assertPublished("a");
      crawl.assertPublished("b");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "copying, ASCENDING, b",
    "copying, INTERLEAVED, b",
    "copying, INTERLEAVED, a",
    "hdfs, ASCENDING, a",
    "hdfs, ASCENDING, b"
  })
  void aRunThatIsOvertakenPublishesAllOrNothing(String scheme, Order order, String other)
      throws IOException {
    boolean overtaken = true;
    for (int step = 0; overtaken; step++) {
      Crawl crawl = crawl(scheme);
      overtaken =
          interrupt(step, order, () -> crawl.run(other), () -> orLose(() -> crawl.run("a")));
      if (!crawl.finished().contains("a")) {
        assertThat(crawl.home().toFile().list()).containsOnly("state", other);
        crawl.run("a");
      }
      crawl.assertPublished("a");
      crawl.assertPublished(overtaken ? other : "a");
    }
  }

  /** Each thread finishes the others' runs while those are still at work on them. */
  @Test
  void runsOnManyThreadsEachPublishOnce() throws IOException {
    Crawl crawl = crawl("file");
    List<String> names = IntStream.range(0, 48).mapToObj(run -> "run" + run + "x").toList();
    Parallel.map(names, 4, name -> runUntilItWins(crawl, name));
    for (String name : names) {
      crawl.assertWhole(name);
    }
    assertThat(new RunArchives(crawl.store().files()).all(crawl.store().existing().state()))
        .hasSameSizeAs(names);
  }

  private static StateRun.Result runUntilItWins(Crawl crawl, String name) {
    while (true) {
      try {
        return crawl.run(name);
      } catch (IOException e) {
        assertThat(e).hasMessageFindingMatch("another run changed the state|wait for it");
      }
    }
  }

  private static void orLose(Step run) {
    try {
      run.run();
    } catch (IOException e) {
      assertThat(e).hasMessageContaining("another run changed the state");
    }
  }

  private Crawl withOldOutput(String scheme) throws IOException {
    Crawl crawl = crawl(scheme);
    Crawl.writeParts(crawl.home().resolve("a"), "o");
    return crawl;
  }

  @ParameterizedTest
  @CsvSource({"copying, INTERLEAVED, true", "copying, ASCENDING, false", "hdfs, ASCENDING, true"})
  void anOldOutputIsKeptUntilTheNewOneIsWhole(String scheme, Order order, boolean halt)
      throws IOException {
    boolean failed = true;
    for (int step = 0; failed; step++) {
      Crawl crawl = withOldOutput(scheme);
      failed = fail(step, order, halt, () -> crawl.replace("a"));
      if (!crawl.finished().contains("a")) {
        Set<String> old = new HashSet<>();
        for (String name : crawl.home().toFile().list((in, entry) -> !entry.equals("state"))) {
          crawl.files(name).forEach((file, text) -> old.add(Path.of(file).getFileName() + text));
        }
        assertThat(old).contains("part-0o", "part-1o", "part-2o");
      }
      // The claim of a run that is recorded goes when the next run finishes it.
      if (halt && !crawl.hasUnfinishedRun() && !crawl.finished().contains("a")) {
        CopyingFileSystem.deleteClaims(crawl.home());
      }
      crawl.replace("a");
      assertThat(crawl.home().toFile().list()).noneMatch(name -> halt && name.endsWith(".claim"));
      crawl.assertPublished("a");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"copying", "hdfs"})
  void aRunThatLosesLeavesTheOldOutputInItsPlace(String scheme) throws IOException {
    boolean overtaken = true;
    for (int step = 0; overtaken; step++) {
      Crawl crawl = withOldOutput(scheme);
      Map<String, String> old = crawl.files("a");
      overtaken =
          interrupt(
              step,
              Order.INTERLEAVED,
              () -> crawl.run("b"),
              () -> orLose(() -> crawl.replace("a")));
      if (crawl.finished().contains("a")) {
        crawl.assertPublished("a");
      } else {
        assertThat(crawl.files("a")).isEqualTo(old);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ASCENDING", "INTERLEAVED"})
  void aRunThatStallsWhileItMovesAnOutputAsideNeverDeletesAnothersRows(Order order)
      throws IOException {
    boolean reached = true;
    for (int step = 0; reached; step++) {
      Crawl crawl = withOldOutput("copying");
      List<String> failures = new ArrayList<>();
      Step replace =
          () -> {
            try {
              crawl.replace("a");
            } catch (IOException e) {
              failures.add(e.getMessage());
            }
          };
      reached = interrupt(step, order, replace, replace);
      crawl.assertPublished("a");
      assertThat(crawl.home().toFile().list()).containsOnly("state", "a");
      assertThat(failures)
          .allMatch(text -> text.matches("another run changed.*|.*first delete .*[.]claim"));
    }
  }

  /** The loser may be killed at any step, so the winner's output must be in its place at each. */
  @Test
  void aRunThatHasLostNeverMovesTheWinnersOutputAside() throws IOException {
    boolean reached = true;
    for (int step = 0; reached; step++) {
      Crawl crawl = withOldOutput("hdfs");
      Step loser = () -> orLose(() -> crawl.replace("a", () -> crawl.replace("a")));
      reached =
          interrupt(
              step,
              Order.ASCENDING,
              () -> {
                if (crawl.finished().contains("a")) {
                  crawl.assertPublished("a");
                }
              },
              loser);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"copying", "hdfs"})
  void filesThatTookTheOutputsPlaceAreLeftAlone(String scheme) throws IOException {
    Crawl crawl = killedOnce(scheme, Order.ASCENDING, Crawl::hasUnfinishedRun);
    Crawl.writeParts(crawl.home().resolve("a"), "x");
    assertThatIOException()
        .isThrownBy(() -> crawl.run("b"))
        .withMessageContainingAll("run 1 is recorded", "other files have taken", "forget it");

    Files.move(crawl.home().resolve("a"), crawl.home().resolve("moved"));
    assertThat(crawl.files("moved")).containsKeys("part-0", "part-1").doesNotContainValue("a");
    crawl.run("b");
    crawl.assertPublished("a");
  }

  @Test
  void anOutputThatHasLostFilesIsNeverMarkedWhole() throws IOException {
    Crawl crawl = killedHalfMoved();
    FileUtil.fullyDelete(crawl.home().resolve("a").toFile());
    assertThatIOException()
        .isThrownBy(() -> crawl.run("a"))
        .withMessageContaining("files are missing");
    assertThat(crawl.files("a")).doesNotContainKey("_SUCCESS");

    new Maintenance(crawl.store(), Engine.local(), Crawl.OPTIONS).forget(1);
    crawl.replace("a");
    crawl.assertPublished("a");
  }

  @Test
  void anOutputWithoutAStateDoesNotClearAwayOneThatIsRecorded() throws IOException {
    Crawl crawl = killedHalfMoved();
    assertThatIOException()
        .isThrownBy(crawl.output("a", false)::open)
        .withMessageContaining("exists");
    crawl.run("b");
    crawl.assertPublished("a");
  }

  @Test
  void aStagingDirectoryMayBeDeletedOnlyOnceItsOutputIsWhole() throws IOException {
    Crawl early = killedOnce("hdfs", Order.ASCENDING, Crawl::hasUnfinishedRun);
    deleteHidden(early.home());
    assertThatIOException()
        .isThrownBy(() -> early.run("b"))
        .withMessageContaining("has been deleted, with rows of run 1");

    Crawl late = killedOnce("hdfs", Order.ASCENDING, crawl -> !crawl.files("a").isEmpty());
    deleteHidden(late.home());
    late.run("b");
    late.assertPublished("a");
  }

  private static void deleteHidden(Path home) {
    FileUtil.fullyDelete(home.toFile().listFiles((in, name) -> name.startsWith("."))[0]);
  }

  private static void print(Crawl crawl, String key, OutputStream out, Step meanwhile)
      throws IOException {
    PrintedOutput output = new PrintedOutput(out, new Configuration());
    crawl
        .of(key)
        .publish(
            output,
            run -> {
              Path draft = Files.createDirectory(Locations.toLocal(output.draft()));
              Files.writeString(draft.resolve("part-0"), key.repeat((int) run.counts().newRows()));
              meanwhile.run();
            });
  }

  @Test
  void keysAreRecordedOnlyOnceTheirRowsArePrinted() throws IOException {
    Crawl crawl = crawl("copying");
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();
    assertThatIOException().isThrownBy(() -> print(crawl, "a", closed, () -> {}));
    assertThat(crawl.store().existing().state().hasSettings()).isFalse();
    assertThat(crawl.files("state"))
        .allSatisfy((name, text) -> assertThat(name).contains("manifest"));

    ByteArrayOutputStream out = new ByteArrayOutputStream();
    print(crawl, "a", out, () -> {});
    print(crawl, "a", out, () -> {});
    assertThat(out.toString(UTF_8)).isEqualTo("a");
  }

  @Test
  void aRunThatHasLostPrintsNothing() throws IOException {
    Crawl crawl = crawl("copying");
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    assertThatIOException()
        .isThrownBy(() -> print(crawl, "a", out, () -> crawl.run("a")))
        .withMessageContaining("another run changed the state");
    assertThat(out.size()).isZero();
  }
}
