package io.bloomfold.hadoop.internal.state;

import static io.bloomfold.hadoop.CopyingFileSystem.fail;
import static io.bloomfold.hadoop.CopyingFileSystem.interrupt;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.hadoop.CopyingFileSystem;
import io.bloomfold.hadoop.CopyingFileSystem.Order;
import io.bloomfold.hadoop.CopyingFileSystem.Step;
import io.bloomfold.hadoop.internal.state.store.DirectoryStore;
import io.bloomfold.hadoop.internal.state.store.Transaction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes to one state that overlap, in each order of their steps. */
class OverlapTest {
  private static final RunOptions OPTIONS = new RunOptions(null, null, false, null, warning -> {});

  private final Configuration conf = CopyingFileSystem.conf();
  private final List<String> committed = new ArrayList<>();

  @TempDir private Path folder;

  private Path home;
  private DirectoryStore store;

  /** Hadoop's local disk, where each stat call is a step, also those within a listing. */
  public static final class SteppedDisk extends RawLocalFileSystem {
    @Override
    public FileStatus getFileStatus(org.apache.hadoop.fs.Path path) throws IOException {
      CopyingFileSystem.step();
      return super.getFileStatus(path);
    }

    /** The same under another scheme, where a listing can only be Hadoop's. */
    public static final class Remote extends CopyingFileSystem {
      @Override
      public FileStatus getFileStatus(org.apache.hadoop.fs.Path path) throws IOException {
        step();
        return super.getFileStatus(path);
      }
    }
  }

  @BeforeEach
  void useNewFileSystems() {
    conf.setBoolean("fs.file.impl.disable.cache", true);
    conf.setBoolean("fs.copying.impl.disable.cache", true);
  }

  private void stepThroughStats() {
    conf.set("fs.file.impl", SteppedDisk.class.getName());
    conf.set("fs.copying.impl", SteppedDisk.Remote.class.getName());
  }

  private void newState(String scheme) throws IOException {
    home = Files.createTempDirectory(folder, "state");
    store = DirectoryStore.at(scheme + "://" + home, conf);
    committed.clear();
  }

  private void record(String key) throws IOException {
    new StateRun(store, Engine.local(), new KeyBatch(List.of(key), true), OPTIONS).record(key);
    committed.add(key);
  }

  private void recordOrLose(String key) throws IOException {
    try {
      record(key);
    } catch (Transaction.Conflict e) {
      assertThat(e).hasMessageContaining("run it again");
    }
  }

  private void compact() throws IOException {
    new Maintenance(store, Engine.local(), OPTIONS).compact();
  }

  private Set<String> unseen(String... keys) throws IOException {
    KeyBatch batch = new KeyBatch(List.of(keys), true);
    new StateRun(store, Engine.local(), batch, OPTIONS).ask();
    return batch.chosen();
  }

  private void assertKnowsWhatWasCommitted(String... keys) throws IOException {
    assertThat(unseen(keys))
        .containsExactlyInAnyOrderElementsOf(
            List.of(keys).stream().filter(key -> !committed.contains(key)).toList());
  }

  /** Runs work with an event before one of its steps, and returns whether it got that far. */
  private static boolean at(int step, Step event, Step work) throws IOException {
    return interrupt(step, Order.ASCENDING, event, work);
  }

  @ParameterizedTest
  @ValueSource(strings = {"file", "copying"})
  void aStaleCommitFailsWheneverAThirdChangeCommits(String scheme) throws IOException {
    stepThroughStats();
    boolean reached = true;
    for (int step = 0; reached; step++) {
      newState(scheme);
      record("a");
      DirectoryStore.Version stale = store.current().orElseThrow();
      record("b");
      record("c");
      reached =
          at(
              step,
              () -> record("d"),
              () -> assertThat(store.commit(stale, stale.state())).isFalse());
      assertKnowsWhatWasCommitted("a", "b", "c", "d");
    }
  }

  /** A compaction replaces every file, so a listing that it overlaps can be empty. */
  @ParameterizedTest
  @ValueSource(strings = {"file", "copying"})
  void aStateThatIsBeingChangedIsNeitherNewNorDamaged(String scheme) throws IOException {
    stepThroughStats();
    boolean reached = true;
    for (int step = 0; reached; step++) {
      newState(scheme);
      record("a");
      reached = at(step, this::compact, () -> assertThat(unseen("a", "b")).containsExactly("b"));
    }
  }

  /** With two others, the name of the slow run's manifest is free again. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void withNoConditionalCreateASlowRunNeverCommitsOverAnother(int others) throws IOException {
    int step = 0;
    for (boolean reached = true; reached; step++) {
      newState("copying");
      record("first");
      Step overtake =
          () -> {
            for (String key : List.of("b", "c").subList(0, others)) {
              record(key);
            }
          };
      reached = at(step, overtake, () -> recordOrLose("a"));
      assertKnowsWhatWasCommitted("first", "a", "b", "c");
    }
    assertThat(step).isGreaterThan(3);
  }

  @Test
  void aRunThatIsKilledBlocksNothing() throws IOException {
    boolean killed = true;
    for (int step = 0; killed; step++) {
      newState("copying");
      record("first");
      killed = fail(step, Order.ASCENDING, true, () -> record("a"));
      record("b");
      assertThat(unseen("first", "b", "c")).containsExactly("c");
      assertThat(home.toFile().list()).noneMatch(name -> name.startsWith("."));
    }
  }

  /** The other run has read the same version, and is killed at any step of its own commit. */
  @Test
  void aRunThatIsKilledWhileItTakesOverLeavesOneWinner() throws IOException {
    boolean reached = true;
    for (int slow = 0; reached; slow++) {
      boolean killed = true;
      for (int kill = 0; killed; kill++) {
        newState("copying");
        record("first");
        DirectoryStore.Version base = store.current().orElseThrow();
        boolean[] ended = {false};
        int step = kill;
        Step rival =
            () ->
                ended[0] =
                    fail(step, Order.ASCENDING, true, () -> store.commit(base, base.state()));
        reached = at(slow, rival, () -> recordOrLose("a"));
        killed = ended[0];
        record("b");
        assertKnowsWhatWasCommitted("first", "a", "b");
      }
    }
  }
}
