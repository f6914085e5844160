package io.bloomfold.benchmarks.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.bloomfold.benchmarks.data.Urls;
import io.bloomfold.benchmarks.data.Workspace;
import io.bloomfold.benchmarks.report.Samples;
import io.bloomfold.benchmarks.report.Table;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Whole processes that dedup a line file into another, measured by GNU time. It runs from the
 * checkout's root. In a script, $1 is the input and $2 the output.
 */
public final class CommandBenchmark {
  private static final Command DEDUP =
      new Command("`bloomfold dedup`", "./bloomfold dedup \"$1\" -o \"$2\"", true);
  private static final Command SMALL_HEAP =
      new Command("the same in a heap of 1 GB", "JAVA_OPTS=-Xmx1g " + DEDUP.script, true);
  private static final Command UNIQ =
      new Command("`bloomfold uniq`", "./bloomfold uniq \"$1\" >\"$2\"", false);
  private static final Command DUCKDB =
      new Command("DuckDB", java(DuckDbDistinct.class) + " \"$1\" \"$2\"", true);
  private static final Command SORT =
      new Command("`sort -u`", "LC_ALL=C sort -u -S 8G --parallel=$(nproc) -o \"$2\" \"$1\"", true);
  private static final Command AWK =
      new Command("`awk '!s[$0]++'`", "LC_ALL=C awk '!s[$0]++' \"$1\" >\"$2\"", true);
  private static final Command FLOOR =
      new Command(
          "Floor: two reads and a write",
          "cat \"$1\" >/dev/null; dd if=\"$1\" of=\"$2\" bs=256K status=none",
          false);

  private final Workspace workspace;
  private final int rounds;

  private record Command(String title, String script, boolean exact) {}

  private CommandBenchmark(Workspace workspace, int rounds) {
    this.workspace = workspace;
    this.rounds = rounds;
  }

  /** The README's file, and 20M URLs with few duplicates and with many. */
  public static void run(int rounds) throws IOException, InterruptedException {
    try (Workspace workspace = new Workspace()) {
      Path small = Path.of("examples/data/urls.txt");
      shell(DEDUP.script, small, workspace.resolve("built"));
      new CommandBenchmark(workspace, 5 * rounds)
          .race(
              "2,000 URLs",
              small,
              DEDUP,
              new Command(
                  "Floor: a JVM that prints \"hello\"", java(Hello.class) + " >\"$2\"", false));
      CommandBenchmark benchmark = new CommandBenchmark(workspace, rounds);
      benchmark.race(
          "20M URLs, 9% duplicates",
          benchmark.store(Urls.CRAWL_ROWS, Urls::crawled), DEDUP, UNIQ, DUCKDB, SORT, AWK, FLOOR);
      benchmark.race(
          "20M URLs, 90% duplicates",
          benchmark.store(
              Urls.CRAWL_ROWS,
              row -> Urls.of(new SplittableRandom(row).nextLong(Urls.CRAWL_ROWS / 10))),
          DEDUP,
          DUCKDB,
          SORT,
          AWK);
    }
  }

  /** Ten times as many URLs, which takes 50 GB of disk. */
  public static void runLarge(int rounds) throws IOException, InterruptedException {
    try (Workspace workspace = new Workspace()) {
      CommandBenchmark benchmark = new CommandBenchmark(workspace, rounds);
      long rows = 10 * Urls.CRAWL_ROWS;
      shell("./bloomfold --version");
      benchmark.race(
          "20M URLs, 9% duplicates", benchmark.store(Urls.CRAWL_ROWS, Urls::crawled), DEDUP, FLOOR);
      benchmark.race(
          "200M URLs, 9% duplicates",
          benchmark.store(rows, row -> Urls.of(new SplittableRandom(row).nextLong(rows * 26 / 5))),
          DEDUP,
          SMALL_HEAP,
          FLOOR);
      benchmark.race(
          "200M URLs, each twice",
          benchmark.store(rows, row -> Urls.of(row % (rows / 2))),
          SMALL_HEAP);
    }
  }

  private static String java(Class<?> main) {
    // A long class path would slow the start of a peer.
    String classes =
        Stream.of(System.getProperty("java.class.path").split(":", -1))
            .filter(entry -> !entry.endsWith(".jar") || entry.contains("duckdb"))
            .collect(joining(":"));
    return "'%s/bin/java' -cp '%s' %s"
        .formatted(System.getProperty("java.home"), classes, main.getName());
  }

  private Path store(long rows, LongFunction<String> url) throws IOException, InterruptedException {
    Path file = workspace.resolve("urls");
    try (OutputStream out = Files.newOutputStream(file)) {
      for (long from = 0; from < rows; from += 100_000) {
        out.write(
            LongStream.range(from, from + 100_000)
                .parallel()
                .mapToObj(url)
                .collect(joining("\n", "", "\n"))
                .getBytes(UTF_8));
      }
    }
    shell("sync \"$1\"", file);
    return file;
  }

  private void race(String title, Path input, Command... commands)
      throws IOException, InterruptedException {
    List<Samples> seconds = Stream.generate(Samples::new).limit(commands.length).toList();
    List<Samples> megabytes = Stream.generate(Samples::new).limit(commands.length).toList();
    String[] lines = new String[commands.length];
    Path output = workspace.resolve("out");
    Path report = workspace.resolve("time");
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < commands.length; i++) {
        Path script = Files.writeString(workspace.resolve("script"), commands[i].script);
        long start = System.nanoTime();
        shell(
            "exec /usr/bin/time -f %M -o \"$4\" bash \"$3\" \"$1\" \"$2\"",
            input, output, script, report);
        seconds.get(i).add((System.nanoTime() - start) / 1e9);
        megabytes.get(i).add(Double.parseDouble(Files.readString(report)) * 1024 / 1e6);
        lines[i] = shell("find \"$1\" -type f -exec cat {} + | wc -l; rm -r \"$1\"", output);
        if (commands[i].exact && !lines[i].equals(lines[0])) {
          throw new IllegalStateException(
              commands[i].title + " gave " + lines[i] + " lines, not " + lines[0]);
        }
      }
    }
    Table.start(title, "Command", "Seconds", "Ratio", "Peak memory, MB", "Ratio", "Lines out");
    for (int i = 0; i < commands.length; i++) {
      Table.row(
          commands[i].title,
          seconds.get(i).toString(),
          seconds.get(i).ratioTo(seconds.get(0)),
          Table.number(megabytes.get(i).median(), 0),
          megabytes.get(i).ratioTo(megabytes.get(0)),
          lines[i]);
    }
  }

  private static String shell(String script, Path... arguments)
      throws IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder("bash", "-o", "pipefail", "-c", script, "bash");
    List.of(arguments).forEach(argument -> builder.command().add(argument.toString()));
    Process process = builder.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException("failed: " + script + ": " + output);
    }
    return output.strip();
  }
}
