package io.bloomfold.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.File;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What only separate processes show: locks and pipes. */
@Timeout(120)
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
  @EnabledOnOs(OS.LINUX)
  void aFullDiskIsAFailure() throws Exception {
    Process process =
        command("size", "--expected", "1").redirectOutput(new File("/dev/full")).start();
    assertEnds(process, 1, "bloomfold: cannot write to standard output: .*\n");
  }
}
