package io.bloomfold.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What only separate processes show: locks, pipes, limits and signals. */
@Timeout(120)
@Tag("slow")
class ProcessTest {
  @TempDir Path folder;

  private static ProcessBuilder command(Object... arguments) {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    ProcessBuilder builder =
        new ProcessBuilder(
            java, "-cp", System.getProperty("java.class.path"), Main.class.getName());
    List.of(arguments).forEach(argument -> builder.command().add(argument.toString()));
    return builder;
  }

  private static void assertEnds(Process process, int exit, String error) throws Exception {
    assertThat(new String(process.getErrorStream().readAllBytes(), UTF_8)).matches(error);
    assertThat(process.waitFor()).isEqualTo(exit);
  }

  @Test
  void updatesAtOnceAreAllKept() throws Exception {
    Path filter = folder.resolve("filter");
    Run.withInput(
            FilterCommandsTest.lines(-50_000, 0),
            "build",
            "--kind",
            "counting",
            "--expected",
            "2e5",
            "--fpp",
            "1e-9",
            "-o",
            filter)
        .succeeded();
    List<Process> processes = new ArrayList<>();
    for (int i = -1; i < 3; i++) {
      Path keys =
          Files.writeString(
              folder.resolve("keys" + i), FilterCommandsTest.lines(i * 50_000, (i + 1) * 50_000));
      processes.add(command(i < 0 ? "remove" : "add", filter, keys).start());
    }
    for (Process process : processes) {
      assertEnds(process, 0, "(removed 50000 keys.*\n)?");
    }
    assertThat(Run.withInput(FilterCommandsTest.lines(-50_000, 150_000), "query", filter).out())
        .isEqualTo(FilterCommandsTest.lines(0, 150_000));
  }

  @Test
  void uniqAnswersBeforeItsInputEndsAndAClosedPipeEndsItQuietly() throws Exception {
    Process process = command("uniq").start();
    Writer in = process.outputWriter(UTF_8);
    try (BufferedReader out = process.inputReader(UTF_8)) {
      in.append("first\n").flush();
      assertThat(out.readLine()).isEqualTo("first");
    }
    in.append("second\n").flush();
    assertEnds(process, 0, "");
  }

  @Test
  void aHeapTooSmallForSparkNamesTheSetting() throws Exception {
    ProcessBuilder dedup =
        command(
            "dedup", Files.writeString(folder.resolve("in"), "a"), "-o", "-", "--master", "local");
    dedup.command().add(1, "-Xmx256m");
    assertEnds(dedup.start(), 1, "bloomfold: .* set JAVA_OPTS=-Xmx1g.*\n");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aLimitOnFileSizeNamesTheFile() throws Exception {
    Path in = Files.writeString(folder.resolve("in"), FilterCommandsTest.lines(0, 100_000));
    Path out = folder.resolve("filter");
    for (boolean sized : List.of(true, false)) {
      ProcessBuilder build =
          command("build", in, "-o", out, sized ? "--expected=1e5" : "--fpp=0.01");
      build.command().addAll(0, List.of("sh", "-c", "ulimit -f 64; exec \"$@\"", "sh"));
      String file = sized ? Pattern.quote(out.toString()) : "the temporary file /.*";
      assertEnds(build.start(), 1, "bloomfold: cannot write " + file + ": .*\n");
    }
    assertThat(folder.toFile().list()).containsOnly("in");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aSignalSaysInterrupted() throws Exception {
    Process process = command("uniq").start();
    process.outputWriter(UTF_8).append("first\n").flush();
    assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("first");
    // Process.destroy would close the streams too.
    process.toHandle().destroy();
    assertEnds(process, 143, "bloomfold: interrupted\n");
  }

  /** Each line comes twice, so the heap's share for keys is too small, and they are spilled. */
  private ProcessBuilder dedupOverOldOutput() throws IOException {
    Path in =
        Files.writeString(folder.resolve("in"), FilterCommandsTest.lines(0, 1_000_000).repeat(2));
    Run.withInput("old", "dedup", "-o", folder.resolve("out")).succeeded();
    ProcessBuilder dedup = command("dedup", in, "-o", folder.resolve("out"), "--overwrite");
    dedup
        .command()
        .addAll(
            1,
            List.of(
                "-Xmx64m",
                "-Djava.io.tmpdir=" + Files.createDirectory(folder.resolve("temporary"))));
    return dedup;
  }

  private void assertOnlyTheOldOutputIsLeft() {
    assertThat(folder.toFile().list()).containsOnly("in", "out", "temporary");
    assertThat(folder.resolve("temporary")).isEmptyDirectory();
    assertThat(Run.of("dedup", folder.resolve("out"), "-o", "-").succeeded().out())
        .isEqualTo("old\n");
  }

  @ParameterizedTest
  @CsvSource({"-Xmx64m, a temporary file", "-Xmx1g, /.bloomfold-"})
  @EnabledOnOs(OS.LINUX)
  void aDedupThatCannotWriteKeepsTheOldOutput(String heap, String file) throws Exception {
    ProcessBuilder dedup = dedupOverOldOutput();
    dedup.command().set(1, heap);
    dedup.command().addAll(0, List.of("sh", "-c", "ulimit -f 64; exec \"$@\"", "sh"));
    assertEnds(dedup.start(), 1, "bloomfold: cannot write .*" + file + ".*\n");
    assertOnlyTheOldOutputIsLeft();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aDedupThatGetsASignalKeepsTheOldOutput() throws Exception {
    Process process = dedupOverOldOutput().start();
    while (process.isAlive() && folder.toFile().list().length == 3) {
      Thread.sleep(5);
    }
    process.toHandle().destroy();
    assertEnds(process, 143, "bloomfold: interrupted\n");
    assertOnlyTheOldOutputIsLeft();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void dedupReadsAPipeAndLoadsNoSparkSession() throws Exception {
    Path classes = folder.resolve("classes");
    ProcessBuilder dedup = command("dedup", "-o", "-");
    dedup.command().add(1, "-Xlog:class+load:file=" + classes);
    dedup
        .command()
        .addAll(0, List.of("bash", "-c", "exec \"$@\" <(printf 'b\\na\\nb\\n')", "bash"));
    Process process = dedup.start();
    assertThat(process.inputReader(UTF_8).lines()).containsExactly("b", "a");
    assertEnds(process, 0, "(?s)rows in: +3\n.*");
    assertThat(Files.readString(classes)).contains("LocalDedup").doesNotContain("SparkContext");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFullDiskIsAFailure() throws Exception {
    Process process =
        command("size", "--expected", "1").redirectOutput(new File("/dev/full")).start();
    assertEnds(process, 1, "bloomfold: cannot write to standard output: .*\n");
  }
}
