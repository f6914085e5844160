package io.bloomfold.hadoop;

import static io.bloomfold.hadoop.CopyingFileSystem.contents;
import static io.bloomfold.hadoop.CopyingFileSystem.fail;
import static io.bloomfold.hadoop.CopyingFileSystem.interrupt;
import static io.bloomfold.hadoop.CopyingFileSystem.path;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.bloomfold.Filter;
import io.bloomfold.hadoop.CopyingFileSystem.Order;
import io.bloomfold.hadoop.CopyingFileSystem.Step;
import io.bloomfold.hadoop.internal.files.DirectoryOutput;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Outputs and filter files, where a rename can stop halfway. */
@Tag("slow")
class CopyingRenameTest {
  private final Configuration conf = CopyingFileSystem.conf();

  @TempDir private Path folder;

  static Stream<Arguments> faults() {
    return Stream.of(Order.values())
        .flatMap(order -> Stream.of(Arguments.of(order, false), Arguments.of(order, true)));
  }

  private static Map<String, String> whole(String text) {
    return Map.of("part-0", text, "part-1", text, "part-" + text, text, "_SUCCESS", "");
  }

  private void write(Path output, String text, boolean overwrite) throws IOException {
    try (Output opened = new DirectoryOutput(path(output), overwrite, conf).open()) {
      Path draft = Files.createDirectory(Locations.toLocal(opened.draft()));
      for (Map.Entry<String, String> file : whole(text).entrySet()) {
        Files.writeString(draft.resolve(file.getKey()), file.getValue());
      }
      opened.publish();
    }
  }

  @ParameterizedTest
  @MethodSource("faults")
  void anOutputIsWholeOrTheSameCallMakesItSo(Order order, boolean halt) throws IOException {
    int step = 0;
    for (boolean failed = true; failed; step++) {
      Path output = folder.resolve(step + "/out");
      failed = fail(step, order, halt, () -> write(output, "new", false));
      if (!Files.exists(output.resolve("_SUCCESS"))) {
        assertThat(halt || !Files.exists(output)).isTrue();
        write(output, "new", false);
      }
      assertThat(contents(output)).isEqualTo(whole("new"));
    }
    assertThat(step).isGreaterThan(8);
  }

  @ParameterizedTest
  @MethodSource("faults")
  void overwritingKeepsTheOldOutputUntilTheNewIsWhole(Order order, boolean halt)
      throws IOException {
    int step = 0;
    for (boolean failed = true; failed; step++) {
      Path output = folder.resolve(step + "/out");
      write(output, "old", false);
      failed = fail(step, order, halt, () -> write(output, "new", true));
      if (!halt || Files.exists(output.resolve("_SUCCESS"))) {
        assertThat(contents(output)).isIn(whole("old"), whole("new"));
      } else {
        Map<String, String> anywhere = new HashMap<>();
        contents(output.getParent())
            .forEach((file, text) -> anywhere.put(Path.of(file).getFileName() + text, text));
        assertThat(anywhere).containsKeys("part-0old", "part-1old", "part-oldold");
      }
      if (halt) {
        CopyingFileSystem.deleteClaims(output.getParent());
      }
      write(output, "new", true);
      assertThat(contents(output)).isEqualTo(whole("new"));
    }
    assertThat(step).isGreaterThan(16);
  }

  private void writeOrLose(Path output, String text, boolean overwrite, List<String> written) {
    if (catchThrowableOfType(IOException.class, () -> write(output, text, overwrite)) == null) {
      written.add(text);
    }
  }

  @ParameterizedTest
  @CsvSource({"ASCENDING, true", "INTERLEAVED, true", "ASCENDING, false"})
  void aCommandThatStallsWhileItOverwritesNeverDamagesAnothersOutput(Order order, boolean both)
      throws IOException {
    boolean reached = true;
    for (int step = 0; reached; step++) {
      Path output = folder.resolve(step + "/out");
      write(output, "old", false);
      List<String> written = new ArrayList<>();
      reached =
          interrupt(
              step,
              order,
              () -> writeOrLose(output, "two", both, written),
              () -> writeOrLose(output, "one", true, written));
      assertThat(contents(output)).isIn(written.stream().map(CopyingRenameTest::whole).toList());
      assertThat(output.getParent().toFile().list()).containsExactly("out");
    }
  }

  /** A command that does not overwrite has no claim, and a later one clears its files away. */
  @Test
  void aCommandThatWasTakenForKilledFails() throws IOException {
    boolean reached = true;
    for (int step = 0; reached; step++) {
      Path output = folder.resolve(step + "/out");
      Step other =
          () -> {
            if (Files.exists(output) && !Files.exists(output.resolve("part-one"))) {
              write(output, "two", true);
            }
          };
      List<String> written = new ArrayList<>();
      reached =
          interrupt(step, Order.ASCENDING, other, () -> writeOrLose(output, "one", false, written));
      assertThat(written.isEmpty() || contents(output).equals(whole("one"))).isTrue();
    }
  }

  @Test
  void filesThatSomeoneAddedToAPartialOutputAreNotClearedAway() throws IOException {
    Path output = folder.resolve("out");
    for (int step = 0; !Files.exists(output); step++) {
      fail(step, Order.ASCENDING, true, () -> write(output, "new", false));
    }
    Files.writeString(output.resolve("notes"), "mine");
    assertThatIOException()
        .isThrownBy(() -> write(output, "new", false))
        .withMessageContaining("exists");
    assertThat(output.resolve("notes")).hasContent("mine");
  }

  @ParameterizedTest
  @MethodSource("faults")
  void failedSavesLeaveAFilterThatLoads(Order order, boolean halt) throws IOException {
    List<Filter> filters = WritableTest.everyKind(10);
    boolean failed = true;
    for (int first = 0; failed; first++) {
      boolean failedAgain = true;
      for (int second = 0; failedAgain; second++) {
        Path home = folder.resolve(first + "-" + second);
        org.apache.hadoop.fs.Path file = path(home.resolve("filter"));
        HadoopFilters.save(filters.get(0), file, conf);
        failed = fail(first, order, halt, () -> HadoopFilters.save(filters.get(1), file, conf));
        Filter left = HadoopFilters.load(file, conf);
        assertThat(left).isIn(filters.subList(failed ? 0 : 1, 2));
        failedAgain =
            fail(second, order, halt, () -> HadoopFilters.save(filters.get(2), file, conf));
        assertThat(HadoopFilters.load(file, conf)).isIn(left, filters.get(2));
        if (!failed && !failedAgain) {
          assertThat(home.toFile().list()).containsExactly("filter");
        }
      }
    }
  }

  @Test
  void aFilterWhoseCopyWasCutShortGivesWayToTheOldOneUntilASaveSucceeds() throws IOException {
    List<Filter> filters = WritableTest.everyKind(10);
    boolean failed = true;
    for (int later = 0; failed; later++) {
      Path file = folder.resolve(later + "/filter");
      HadoopFilters.save(filters.get(0), path(file), conf);
      byte[] cut = Arrays.copyOf(Files.readAllBytes(file), 20);
      for (int step = 0; Files.exists(file); step++) {
        haltSave(step, filters.get(1), file);
      }
      Files.write(file, cut);
      assertThat(HadoopFilters.load(path(file), conf)).isEqualTo(filters.get(0));
      failed = haltSave(later, filters.get(2), file);
      assertThat(HadoopFilters.load(path(file), conf))
          .isIn(filters.get(failed ? 0 : 2), filters.get(2));
    }
  }

  private boolean haltSave(int step, Filter filter, Path file) throws IOException {
    return fail(step, Order.ASCENDING, true, () -> HadoopFilters.save(filter, path(file), conf));
  }
}
