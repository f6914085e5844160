package io.bloomfold.benchmarks.commands;

import io.bloomfold.benchmarks.data.Urls;
import io.bloomfold.benchmarks.data.Workspace;
import io.bloomfold.benchmarks.report.Samples;
import io.bloomfold.benchmarks.report.Table;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;

/** {@code bloomfold uniq} against awk, measured by GNU time. It runs from the checkout's root. */
public final class UniqBenchmark {
  private final String command;
  private final Samples seconds = new Samples();
  private final Samples megabytes = new Samples();
  private String lines = "";

  private UniqBenchmark(String command) {
    this.command = command;
  }

  public static void run(int rounds) throws IOException, InterruptedException {
    List<UniqBenchmark> all =
        List.of(new UniqBenchmark("./bloomfold uniq"), new UniqBenchmark("awk '!s[$0]++'"));
    try (Workspace workspace = new Workspace()) {
      Iterable<String> urls =
          () -> LongStream.range(0, Urls.CRAWL_ROWS).mapToObj(Urls::crawled).iterator();
      Path input = Files.write(workspace.resolve("urls"), urls);
      shell("./bloomfold --version");
      for (int round = 0; round < rounds; round++) {
        for (UniqBenchmark one : all) {
          one.measure(input, workspace.resolve("time"));
        }
      }
    }
    Table.start(
        "Streaming uniq: 20M URLs, 9% duplicates",
        "Command", "Seconds", "Ratio", "Peak memory, MB", "Ratio", "Lines out");
    for (UniqBenchmark one : all) {
      Table.row(
          "`" + one.command + "`",
          one.seconds.toString(),
          one.seconds.ratioTo(all.get(0).seconds),
          Table.number(one.megabytes.median(), 0),
          one.megabytes.ratioTo(all.get(0).megabytes),
          one.lines);
    }
  }

  private void measure(Path input, Path report) throws IOException, InterruptedException {
    lines =
        shell(
            "LC_ALL=C /usr/bin/time -f '%e %M' -o \"$2\" " + command + " \"$1\" | wc -l",
            input,
            report);
    String[] figures = Files.readString(report).strip().split(" ", -1);
    seconds.add(Double.parseDouble(figures[0]));
    megabytes.add(Double.parseDouble(figures[1]) * 1024 / 1e6);
  }

  private static String shell(String script, Path... arguments)
      throws IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder("bash", "-o", "pipefail", "-c", script, "bash");
    List.of(arguments).forEach(argument -> builder.command().add(argument.toString()));
    Process process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException("failed: " + script);
    }
    return output.strip();
  }
}
