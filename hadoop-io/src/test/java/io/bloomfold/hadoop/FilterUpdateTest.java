package io.bloomfold.hadoop;

import static io.bloomfold.hadoop.CopyingFileSystem.fail;
import static io.bloomfold.hadoop.CopyingFileSystem.interrupt;
import static io.bloomfold.hadoop.CopyingFileSystem.path;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.bloomfold.BitmapFilter;
import io.bloomfold.hadoop.CopyingFileSystem.Order;
import io.bloomfold.hadoop.CopyingFileSystem.Step;
import io.bloomfold.hadoop.internal.files.FilterUpdate;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commands that replace one remote filter, in each order of their steps. */
@Tag("slow")
class FilterUpdateTest {
  private final Configuration conf = CopyingFileSystem.conf();
  private final List<Long> added = new ArrayList<>();

  @TempDir private Path folder;

  private Path file;

  private void newFilter() throws IOException {
    file = Files.createTempDirectory(folder, "home").resolve("filter");
    HadoopFilters.save(BitmapFilter.create(), path(file), conf);
    added.clear();
  }

  private BitmapFilter load() throws IOException {
    return (BitmapFilter) HadoopFilters.load(path(file), conf);
  }

  private List<Long> keys() throws IOException {
    return LongStream.range(0, 9).filter(load()::mightContain).boxed().toList();
  }

  private void add(long key) throws IOException {
    FilterUpdate.apply(
        path(file),
        conf,
        () -> {
          BitmapFilter filter = load();
          filter.add(key);
          return filter;
        });
    added.add(key);
  }

  private void addOrLose(long key) {
    try {
      add(key);
    } catch (IOException e) {
      assertThat(e).hasMessageStartingWith("another command");
    }
  }

  private File[] claims() {
    return file.getParent().toFile().listFiles((parent, name) -> name.endsWith(".claim"));
  }

  private void letTenMinutesPass() {
    for (File claim : claims()) {
      assertThat(claim.setLastModified(claim.lastModified() - Duration.ofMinutes(10).toMillis()))
          .isTrue();
    }
  }

  @Test
  void ofTwoThatOverlapOneFailsAndTheOtherCounts() throws IOException {
    boolean reached = true;
    for (int step = 0; reached; step++) {
      newFilter();
      reached = interrupt(step, Order.ASCENDING, () -> addOrLose(2), () -> addOrLose(1));
      assertThat(keys()).hasSize(1).isEqualTo(added);
      assertThat(file.getParent().toFile().list()).containsExactly("filter");
    }
  }

  @Test
  void oneThatWasKilledBlocksNothingOnceItsClaimIsDeleted() throws IOException {
    boolean killed = true;
    for (int step = 0; killed; step++) {
      newFilter();
      killed = fail(step, Order.ASCENDING, true, () -> add(1));
      List<Long> before = keys();
      CopyingFileSystem.deleteClaims(file.getParent());
      add(2);
      assertThat(keys()).containsAll(before).contains(2L);
      assertThat(claims()).isEmpty();
    }
  }

  @Test
  void theRefusalNamesTheClaimOfOneThatWasKilled() throws IOException {
    newFilter();
    for (int step = 0; claims().length == 0; step++) {
      fail(step, Order.ASCENDING, true, () -> add(1));
    }
    assertThatIOException()
        .isThrownBy(() -> add(2))
        .withMessageContaining("first delete")
        .withMessageContaining(claims()[0].getName());
  }

  /** A rename that copies cannot be stopped, so a claim holds however old it is. */
  @Test
  void oneThatStalledNeverUndoesAnUpdate() throws IOException {
    boolean reached = true;
    for (int step = 0; reached; step++) {
      newFilter();
      Step takeOver =
          () -> {
            letTenMinutesPass();
            addOrLose(2);
          };
      reached = interrupt(step, Order.ASCENDING, takeOver, () -> addOrLose(1));
      assertThat(keys()).hasSize(1).isEqualTo(added);
    }
  }
}
