package io.bloomfold.hadoop.internal.state;

import static io.bloomfold.hadoop.CopyingFileSystem.contents;
import static io.bloomfold.hadoop.CopyingFileSystem.fail;
import static io.bloomfold.hadoop.CopyingFileSystem.interrupt;
import static io.bloomfold.hadoop.CopyingFileSystem.path;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.bloomfold.hadoop.CopyingFileSystem;
import io.bloomfold.hadoop.CopyingFileSystem.Order;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.state.model.Retention;
import io.bloomfold.hadoop.internal.state.store.DirectoryStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Appends to a partitioned directory, where any step can fail. */
class AppendTest {
  private static final List<String> FIRST = KeyBatch.urls(0, 20);
  private static final List<String> SECOND = KeyBatch.urls(10, 40);
  private static final List<String> THIRD = KeyBatch.urls(30, 50);

  private final Configuration conf = CopyingFileSystem.conf();

  @TempDir private Path folder;
  private long time;

  private StateRun.Result append(Path home, List<String> keys, String batchId) throws IOException {
    KeyBatch batch = new KeyBatch(keys, true);
    DirectoryTable.Writer byLastDigit =
        (run, draft) -> {
          for (int odd = 0; odd < 2; odd++) {
            int rest = odd;
            Path partition =
                Files.createDirectories(Locations.toLocal(draft).resolve("odd=" + odd));
            Files.write(
                partition.resolve("part-0"),
                batch.chosen().stream()
                    .filter(key -> key.charAt(key.length() - 1) % 2 == rest)
                    .toList());
          }
        };
    return new StateRun(store(home), Engine.local(), batch, options())
        .append(
            new DirectoryTable(path(home.resolve("table")), conf, byLastDigit), digest -> batchId);
  }

  private DirectoryStore store(Path home) throws IOException {
    return DirectoryStore.at("copying://" + home + "/state", conf);
  }

  private RunOptions options() {
    return new RunOptions(
        new Retention(100, false),
        Clock.fixed(Instant.ofEpochMilli(time), ZoneOffset.UTC),
        false,
        null,
        warning -> {});
  }

  private static List<String> rows(Path home) throws IOException {
    return contents(home.resolve("table")).entrySet().stream()
        .filter(file -> file.getKey().startsWith("odd="))
        .flatMap(file -> file.getValue().lines())
        .toList();
  }

  @ParameterizedTest
  @CsvSource({"ASCENDING, true, day 2", "DESCENDING, false, day 2", "INTERLEAVED, true,"})
  void eachKeyIsAppendedOnceWhereverARunStops(Order order, boolean halt, String batchId)
      throws IOException {
    int step = 0;
    for (boolean failed = true; failed; step++) {
      Path home = folder.resolve("step" + step);
      append(home, FIRST, "day 1");
      failed = fail(step, order, halt, () -> append(home, SECOND, batchId));
      append(home, SECOND, batchId);
      append(home, THIRD, "day 3");
      assertThat(rows(home)).containsExactlyInAnyOrderElementsOf(KeyBatch.urls(0, 50));
    }
    assertThat(step).isGreaterThan(15);
  }

  @Test
  void ofTwoAppendsAtOnceEachAddsItsOwnKeys() throws IOException {
    boolean overtaken = true;
    for (int step = 0; overtaken; step++) {
      Path home = folder.resolve("step" + step);
      append(home, FIRST, "day 1");
      overtaken =
          interrupt(
              step,
              Order.ASCENDING,
              () -> appendOrLose(home, THIRD, "day 3"),
              () -> appendOrLose(home, SECOND, "day 2"));
      append(home, SECOND, "day 2");
      append(home, THIRD, "day 3");
      assertThat(rows(home)).containsExactlyInAnyOrderElementsOf(KeyBatch.urls(0, 50));
    }
  }

  private void appendOrLose(Path home, List<String> keys, String batchId) {
    try {
      append(home, keys, batchId);
    } catch (IOException e) {
      assertThat(e).hasMessageContaining("another run changed the state");
    }
  }

  /** Returns a folder in which the second run is recorded, and has appended nothing. */
  private Path withUnfinishedRun() throws IOException {
    for (int step = 0; ; step++) {
      Path home = folder.resolve("step" + step);
      append(home, FIRST, "day 1");
      assertThat(fail(step, Order.ASCENDING, true, () -> append(home, SECOND, "day 2"))).isTrue();
      if (store(home).current().orElseThrow().state().runs().unfinished() != null) {
        return home;
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ASCENDING", "INTERLEAVED"})
  void anotherBatchFinishesAnAppendThatWasRecorded(Order order) throws IOException {
    boolean killed = true;
    for (int step = 0; killed; step++) {
      Path home = folder.resolve("step" + step);
      append(home, FIRST, "day 1");
      killed = fail(step, order, true, () -> append(home, SECOND, null));
      boolean recorded = append(home, THIRD, "day 3").run().id() == 3;
      assertThat(rows(home)).doesNotHaveDuplicates().hasSize(recorded ? 50 : 40);
    }
  }

  @Test
  void aRerunThatFinishesItsOwnBatchReportsThatRun() throws IOException {
    StateRun.Result result = append(withUnfinishedRun(), SECOND, "day 2");
    assertThat(result.finishedEarlier()).isFalse();
    assertThat(result.run().counts().newRows()).isEqualTo(20);
  }

  @Test
  void anUnfinishedRunCanBeForgotten() throws IOException {
    Path home = withUnfinishedRun();
    new Maintenance(store(home), Engine.local(), options()).forget(2);
    append(home, THIRD, "day 3");
    assertThat(rows(home)).hasSize(40);
    append(home, SECOND, "day 2");
    assertThat(rows(home)).containsExactlyInAnyOrderElementsOf(KeyBatch.urls(0, 50));
  }

  @Test
  void aDraftThatWasDeletedIsNotTakenForAppended() throws IOException {
    Path home = withUnfinishedRun();
    FileUtil.fullyDelete(home.resolve("table").toFile());
    assertThatIOException()
        .isThrownBy(() -> append(home, SECOND, "day 2"))
        .withMessageContaining("has been deleted, with rows of run 2");
  }

  @Test
  void anIdNamesOneBatch() throws IOException {
    append(folder, FIRST, "day 1");
    assertThat(append(folder, FIRST, "day 1").finishedEarlier()).isTrue();
    assertThatIOException()
        .isThrownBy(() -> append(folder, SECOND, "day 1"))
        .withMessageContaining("and other keys");
    assertThat(rows(folder)).containsExactlyInAnyOrderElementsOf(FIRST);
  }

  @Test
  void anUnfinishedRunDoesNotAge() throws IOException {
    Path home = withUnfinishedRun();
    time = 1000;
    new Maintenance(store(home), Engine.local(), options()).compact();
    append(home, SECOND, "day 2");
    time = 1099;
    append(home, THIRD, "day 3");
    assertThat(rows(home)).containsExactlyInAnyOrderElementsOf(KeyBatch.urls(0, 50));
  }

  /** A scheduler may start a batch again while its first attempt is still alive. */
  @ParameterizedTest
  @EnumSource(names = {"ASCENDING", "INTERLEAVED"})
  void twoAttemptsAtOneBatchAppendItOnce(Order order) throws IOException {
    boolean overtaken = true;
    for (int step = 0; overtaken; step++) {
      Path home = folder.resolve("step" + step);
      append(home, FIRST, "day 1");
      overtaken =
          interrupt(
              step,
              order,
              () -> append(home, SECOND, "day 2"),
              () -> appendOrLose(home, SECOND, "day 2"));
      assertThat(rows(home)).containsExactlyInAnyOrderElementsOf(KeyBatch.urls(0, 40));
    }
  }
}
