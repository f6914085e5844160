package io.bloomfold.cli;

import io.bloomfold.hadoop.internal.files.InputFiles;
import io.bloomfold.hadoop.internal.files.StagedOutput;
import io.bloomfold.spark.internal.lines.LineDedup;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "dedup",
    description = "Write each distinct line of the input once. Exact; runs on Spark.")
final class DedupCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(
      paramLabel = "INPUT",
      arity = "1..*",
      description = "Line files, directories or globs. Files ending in .gz or .bz2 are unpacked.")
  private List<String> inputs = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "OUTPUT",
      required = true,
      description = "A directory for part files, or - for standard output.")
  private String output = "";

  @Option(names = "--overwrite", description = "Replace OUTPUT, once the new one is complete.")
  private boolean overwrite;

  @Option(
      names = "--master",
      paramLabel = "URL",
      description = "A Spark master (default: embedded).")
  private @Nullable String master;

  DedupCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    long start = System.nanoTime();
    if (inputs.contains("-")) {
      throw new IOException("dedup reads its input more than once; save standard input to a file");
    }
    SparkStarter starter = new SparkStarter(master);
    InputFiles input = new InputFiles(inputs, starter.hadoopConf());
    boolean printing = output.equals("-");
    LineDedup result;
    try (StagedOutput staged =
        printing ? StagedOutput.temporary(input) : StagedOutput.open(output, overwrite, input)) {
      try (SparkSession spark = starter.start(console)) {
        result = LineDedup.run(spark, input, staged);
      }
      if (printing) {
        staged.copyTo(console.out());
      } else {
        staged.publish();
      }
    }
    report(result, (System.nanoTime() - start) / 1e9);
    return ExitCode.OK;
  }

  private void report(LineDedup result, double seconds) {
    console
        .err()
        .printf(
            Locale.ROOT,
            """
            rows in:             %d
            rows out:            %d
            duplicates:          %d
            skipped the shuffle: %.1f%%
            time:                %.1f s
            """,
            result.rowsIn(),
            result.rowsOut(),
            result.rowsIn() - result.rowsOut(),
            100.0 * result.skippedShuffle() / Math.max(1, result.rowsIn()),
            seconds);
  }
}
