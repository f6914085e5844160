package io.bloomfold.hadoop.internal.state;

import static io.bloomfold.hadoop.CopyingFileSystem.contents;
import static io.bloomfold.hadoop.CopyingFileSystem.fail;
import static io.bloomfold.hadoop.CopyingFileSystem.interrupt;
import static io.bloomfold.hadoop.CopyingFileSystem.path;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.hadoop.CopyingFileSystem;
import io.bloomfold.hadoop.CopyingFileSystem.Order;
import io.bloomfold.hadoop.internal.files.DirectoryOutput;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.state.store.DirectoryStore;
import io.bloomfold.hadoop.internal.state.store.StateStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The commit of a run and its output, where a rename can stop halfway. */
@Tag("slow")
class CommitTest {

  private static final List<String> PARTS = List.of("part-0", "part-1", "sub/part-2");

  private final Configuration conf = CopyingFileSystem.conf();

  @TempDir private Path folder;

  static Stream<Arguments> faults() {
    return Stream.of(Order.values())
        .flatMap(order -> Stream.of(Arguments.of(order, false), Arguments.of(order, true)));
  }

  private StateStore store(Path home) throws IOException {
    return DirectoryStore.at("copying://" + home + "/state", conf);
  }

  private static void writeParts(Path draft, String text) throws IOException {
    for (String part : PARTS) {
      Files.createDirectories(draft.resolve(part).getParent());
      Files.writeString(draft.resolve(part), text);
    }
    Files.writeString(draft.resolve("_SUCCESS"), "");
  }

  /** Commits a run of one key, unless its output is there already. */
  private void run(Path home, String name) throws IOException {
    DirectoryOutput output = new DirectoryOutput(path(home.resolve(name)), false, conf);
    new StateRun(
            store(home),
            Engine.local(),
            new KeyBatch(List.of(name), true),
            new RunOptions(null, null, null, warning -> {}))
        .publish(output, run -> writeParts(Locations.toLocal(output.draft()), name));
  }

  private List<String> counted(Path home) throws IOException {
    return store(home).current().stream()
        .flatMap(now -> now.state().runs().recent().stream())
        .map(run -> Path.of(run.output()).getFileName().toString())
        .toList();
  }

  private static void assertHasAllParts(Path home, String name) throws IOException {
    Map<String, String> files = contents(home.resolve(name));
    files.keySet().removeIf(file -> file.startsWith("_"));
    assertThat(files).containsOnlyKeys(PARTS);
    assertThat(files.values()).containsOnly(name);
  }

  private void assertConsistent(Path home, String name) throws IOException {
    if (counted(home).contains(name)) {
      assertHasAllParts(home, name);
    } else {
      assertThat(home.resolve(name + "/_SUCCESS")).doesNotExist();
    }
  }

  private void assertRerunFinishes(Path home, String name) throws IOException {
    run(home, name);
    assertHasAllParts(home, name);
    assertThat(home.resolve(name + "/_SUCCESS")).exists();
    assertThat(counted(home)).containsOnlyOnce(name);
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aRunCountsOnlyWithAllOfItsOutput(Order order, boolean halt) throws IOException {
    int step = 0;
    for (boolean failed = true; failed; step++) {
      Path home = folder.resolve("step" + step);
      failed = fail(step, order, halt, () -> run(home, "a"));
      assertConsistent(home, "a");
      assertRerunFinishes(home, "a");
    }
    assertThat(step).isGreaterThan(20);
  }

  @ParameterizedTest
  @CsvSource({"ASCENDING, false", "DESCENDING, true"})
  void theRunThatClearsUpMayFailToo(Order order, boolean halt) throws IOException {
    int halfway = -1;
    Path trial;
    do {
      Path home = folder.resolve("trial" + ++halfway);
      assertThat(fail(halfway, order, true, () -> run(home, "a"))).isTrue();
      trial = home;
    } while (contents(trial.resolve("a")).size() < 2);
    boolean failed = true;
    for (int step = 0; failed; step++) {
      Path home = folder.resolve("step" + step);
      fail(halfway, order, true, () -> run(home, "a"));
      failed = fail(step, order, halt, () -> run(home, "a"));
      assertConsistent(home, "a");
      assertRerunFinishes(home, "a");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ASCENDING", "INTERLEAVED"})
  void ofTwoRunsAtOnceTheLoserLeavesNoOutput(Order order) throws IOException {
    boolean overtaken = true;
    for (int step = 0; overtaken; step++) {
      Path home = folder.resolve("step" + step);
      overtaken = interrupt(step, order, () -> run(home, "b"), () -> runOrLose(home, "a"));
      assertRerunFinishes(home, "a");
      assertRerunFinishes(home, "b");
    }
  }

  private void runOrLose(Path home, String name) throws IOException {
    try {
      run(home, name);
    } catch (IOException e) {
      assertThat(e).hasMessageContaining("another run changed the state");
      assertThat(home.resolve(name)).doesNotExist();
      assertThat(counted(home)).doesNotContain(name);
      return;
    }
    assertThat(counted(home)).contains(name);
    assertThat(home.resolve(name + "/_SUCCESS")).exists();
  }

  /** Leaves a pending run as the first release did: its draft has the success file, and no list. */
  private Path pendingOfTheFirstRelease(Path home) throws IOException {
    Path workspace = home.resolve(".bloomfold-1");
    writeParts(workspace.resolve("draft"), "a");
    Files.writeString(workspace.resolve("draft/_bloomfold-run"), "token");
    Files.writeString(workspace.resolve("sealed"), "");
    String state =
        """
        {"settings":{"exact":true,"fpp":0.01,"keyType":"bytes","urlRules":"none"},\
        "nextRun":%d,"runs":[%s],"stages":[],"keySets":[]}\
        """;
    String run =
        """
        {"id":1,"token":"token","time":"2026-01-01T00:00:00Z","output":"a","batch":"%s",\
        "counts":{"rows":1,"newRows":1,"seenBefore":0,"keyless":0,"unparsed":0,"expectedLost":0.0}}\
        """
            .formatted(new KeyBatch(List.of("a"), true).read(null).identity());
    String json =
        "{\"state\":%s,\"pending\":{\"next\":%s,\"draft\":\"%s\",\"output\":\"%s\"}}\n"
            .formatted(
                state.formatted(1, ""),
                state.formatted(2, run),
                path(workspace.resolve("draft")),
                path(home.resolve("a")));
    CRC32C crc = new CRC32C();
    crc.update(json.getBytes(UTF_8));
    Files.writeString(
        Files.createDirectory(home.resolve("state")).resolve("manifest-0000000001"),
        "bloomfold-state 1 %08x\n%s".formatted(crc.getValue(), json));
    return workspace;
  }

  @ParameterizedTest
  @EnumSource(names = {"ASCENDING", "DESCENDING"})
  void aRunThatTheFirstReleaseLeftHalfRenamedIsDoneAgain(Order order) throws IOException {
    FileSystem system = path(folder).getFileSystem(conf);
    boolean failed = true;
    for (int step = 0; failed; step++) {
      Path home = folder.resolve("step" + step);
      Path draft = pendingOfTheFirstRelease(home).resolve("draft");
      failed = fail(step, order, true, () -> system.rename(path(draft), path(home.resolve("a"))));
      assertThat(counted(home)).hasSize(failed ? 0 : 1);
      assertRerunFinishes(home, "a");
    }
  }

  /** The first release deleted its workspace after a rename that had failed. */
  @Test
  void aMarkerAloneProvesNothing() throws IOException {
    Path workspace = pendingOfTheFirstRelease(folder);
    Files.move(workspace.resolve("draft"), folder.resolve("a"));
    Files.delete(folder.resolve("a/part-1"));
    Files.delete(workspace.resolve("sealed"));
    Files.delete(workspace);
    assertThat(counted(folder)).isEmpty();
    assertRerunFinishes(folder, "a");
  }
}
