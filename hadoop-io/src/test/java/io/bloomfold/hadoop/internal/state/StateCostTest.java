package io.bloomfold.hadoop.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.hadoop.internal.state.keys.FileCache;
import io.bloomfold.hadoop.internal.state.keys.Traffic;
import io.bloomfold.hadoop.internal.state.model.Retention;
import io.bloomfold.hadoop.internal.state.model.State;
import io.bloomfold.hadoop.internal.state.store.DirectoryStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What runs read, write and leave behind, as a state grows. */
@Tag("slow")
class StateCostTest {
  @TempDir private Path folder;

  private DirectoryStore store() throws IOException {
    return DirectoryStore.at(folder.toString(), new Configuration());
  }

  private State state() throws IOException {
    return store().current().orElseThrow().state();
  }

  private Traffic record(List<String> keys, long taskBytes, Retention retention, long time)
      throws IOException {
    RunOptions options =
        new RunOptions(
            retention,
            Clock.fixed(Instant.ofEpochMilli(time), ZoneOffset.UTC),
            false,
            null,
            warning -> {});
    return new StateRun(store(), new SmallEngine(taskBytes), new KeyBatch(keys, true), options)
        .record("")
        .run()
        .traffic();
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }

  @Test
  void manyRunsLeaveFewFilesAndASmallManifest() throws IOException {
    int runs = 300;
    long written = 0;
    for (int run = 0; run < runs; run++) {
      written +=
          record(KeyBatch.urls(200 * run, 200 * (run + 1)), 1 << 26, Retention.FOREVER, run)
              .bytesWritten();
      assertThat(files())
          .hasSizeLessThan(25)
          .allMatch(
              file -> !file.toString().contains("manifest") || file.toFile().length() < 10_000);
    }
    assertThat(written).isLessThan(6 * state().bytes());
  }

  @Test
  void aLargeMergeIsSpreadOverRuns() throws IOException {
    LongSummaryStatistics written = new LongSummaryStatistics();
    int runsWithAMergeUnderWay = 0;
    for (int run = 0; run < 90; run++) {
      written.accept(
          record(KeyBatch.urls(500 * run, 500 * (run + 1)), 60_000, Retention.FOREVER, run)
              .bytesWritten());
      runsWithAMergeUnderWay += state().keys().merges().isEmpty() ? 0 : 1;
    }
    assertThat(runsWithAMergeUnderWay).isGreaterThan(10);
    assertThat(written.getMax()).isLessThan(state().bytes() / 4);
    assertThat(state().keys().segments()).hasSizeLessThan(14);
    KeyBatch all = new KeyBatch(KeyBatch.urls(0, 45_010), true);
    new StateRun(
            store(), Engine.local(), all, new RunOptions(null, null, false, null, warning -> {}))
        .ask();
    assertThat(all.chosen()).containsExactlyElementsOf(KeyBatch.urls(45_000, 45_010));
  }

  @Test
  void aSmallBatchReadsLittleAndThenLessOfALargeState() throws IOException {
    record(KeyBatch.urls(0, 300_000), 1 << 26, Retention.FOREVER, 0);
    FileCache.clear();
    Traffic cold = record(KeyBatch.urls(299_990, 300_500), 1 << 26, Retention.FOREVER, 0);
    Traffic warm = record(KeyBatch.urls(300_490, 301_000), 1 << 26, Retention.FOREVER, 0);

    assertThat(cold.bytesRead()).isLessThan(state().bytes() / 5);
    assertThat(warm.bytesRead()).isLessThan(cold.bytesRead() / 10);
    assertThat(warm.bytesWritten()).isLessThan(15_000);
  }

  @Test
  void expiredKeysFreeTheirSpace() throws IOException {
    Retention thirty = new Retention(30, false);
    for (int day = 0; day < 120; day++) {
      record(KeyBatch.urls(100 * day, 100 * (day + 1)), 1 << 26, thirty, day);
      assertThat(state().keys().entries())
          .isBetween(100L * Math.min(30, day + 1), 100L * 30 * 5 / 4);
    }
    record(List.of(), 1 << 26, thirty, 150);
    assertThat(files()).hasSize(1);
  }
}
