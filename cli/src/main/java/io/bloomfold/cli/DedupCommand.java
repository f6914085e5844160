package io.bloomfold.cli;

import io.bloomfold.cli.internal.formats.Format;
import io.bloomfold.cli.internal.local.Machine;
import io.bloomfold.cli.internal.tables.InputTable;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.Output;
import io.bloomfold.hadoop.internal.state.model.Run;
import io.bloomfold.internal.Health;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
    name = "dedup",
    description = {
      "Write one row for each distinct key, or, with --state, for each that no earlier run saw.",
      "Local files keep the first row of each key, in order. Anything else, and --master, runs on Spark."
    })
final class DedupCommand extends Subcommand {
  /** How often a dedup without Spark reads its input. */
  private static final int READS = 3;

  @Parameters(
      paramLabel = "INPUT",
      description = KeyOptions.INPUTS + " None, or -, is standard input.")
  private List<String> inputs = List.of(FilterFile.STANDARD);

  @Option(
      names = "--state",
      paramLabel = "DIR",
      description = "Remembers keys from run to run. It is created if need be.")
  private @Nullable String state;

  @Option(
      names = "--append",
      description = "Add the new rows' files to those in OUTPUT, exactly once. Needs --state.")
  private boolean append;

  @Option(
      names = "--table",
      description = "With --append, OUTPUT names an Iceberg or Delta table. INPUT must be Parquet.")
  private boolean toTable;

  @Option(
      names = "--dry-run",
      description = "Write the rows that are new to the state, and record nothing.")
  private boolean dryRun;

  @Mixin private StateOptions kept = new StateOptions();
  @Mixin private OutputOptions output = new OutputOptions();
  @Mixin private KeyOptions key = new KeyOptions();
  @Mixin private SparkStarter master = new SparkStarter();

  @Override
  @SuppressWarnings("try") // The unwinding and the bar only have to be closed.
  void run() throws IOException {
    kept.check();
    if (append && (state == null || dryRun || !output.isAppendable())) {
      throw new ParameterException(
          spec.commandLine(),
          "--append needs --state and a directory, and excludes --overwrite and --dry-run");
    } else if (toTable && !append) {
      throw new ParameterException(spec.commandLine(), "--table needs --append");
    } else if (state == null) {
      kept.warnOfUnused(console);
    }
    Summary summary = new Summary();
    if (state == null && inputs.stream().anyMatch(PipeCopies::isPipe)) {
      // What a pipe has given cannot be had again.
      output.requireFree(master.hadoopConf());
    }
    try (PipeCopies copies = new PipeCopies()) {
      List<String> files = master.isAskedFor() ? inputs : copies.of(inputs, console);
      InputTable table = key.table(files, state, master.hadoopConf(), console);
      if (!toTable) {
        output.check(console, table);
      } else if (table.format() != Format.PARQUET) {
        throw new IOException(
            "--table needs Parquet, whose columns have types; " + table.name() + " is text");
      }
      if (isLocal(table)) {
        long bytes = READS * table.input().files().stream().mapToLong(FileStatus::getLen).sum();
        try (Unwinding unwinding = new Unwinding();
            ProgressBar bar = new ProgressBar(bytes, console)) {
          run(new DedupHere(table, key, output, Machine.ofThisJvm(), console), summary);
        }
      } else {
        run(new DedupOnSpark(table, key, output, master, console), summary);
      }
    }
    summary.print(console);
  }

  private void run(DedupJob job, Summary summary) throws IOException {
    if (state != null && !dryRun) {
      describe(newRows(job, state), summary);
      return;
    }
    try (Output written = job.destination().open()) {
      if (state == null) {
        describe(job.distinct(written.draft()), summary);
      } else {
        summary.put("run", "none; nothing was recorded");
        summary.put("rows out", job.ask(state, kept, written.draft()));
      }
      written.publish();
    }
  }

  private boolean isLocal(InputTable table) throws IOException {
    Configuration conf = table.input().conf();
    return !master.isAskedFor()
        && !toTable
        && table.isLocal()
        && output.isLocal(conf)
        && (state == null || Locations.isLocal(Locations.parse(state, conf)));
  }

  private DedupJob.Recorded newRows(DedupJob job, String directory) throws IOException {
    try {
      return job.newRows(
          directory,
          kept,
          toTable
              ? DedupJob.Delivery.APPEND_TO_TABLE
              : append ? DedupJob.Delivery.APPEND_FILES : DedupJob.Delivery.NEW_OUTPUT);
    } catch (ClosedOutput e) {
      throw new IOException(
          "standard output was closed early, so the state has not recorded this run", e);
    }
  }

  private void describe(DedupJob.Distinct done, Summary summary) {
    summary
        .put("rows in", done.rowsIn())
        .put("rows out", done.rowsOut())
        .put("duplicates", done.rowsIn() - done.rowsOut());
    key.describeOddRows(summary, done.keyless(), done.unparsed());
    summary.share("skipped the shuffle", done.skipped(), done.rowsIn() - done.keyless());
  }

  private void describe(DedupJob.Recorded run, Summary summary) {
    Run.Counts counts = run.counts();
    long out = counts.rowsOut();
    summary.put(
        "run", run.id() + (run.finishedEarlier() ? ", finished earlier; nothing was changed" : ""));
    summary.put("rows in", counts.rows()).put("rows out", out);
    summary
        .put("duplicates", counts.rows() - out - counts.seenBefore())
        .put("seen before", counts.seenBefore());
    key.describeOddRows(summary, counts.keyless(), counts.unparsed());
    if (kept.isApproximate()) {
      summary.put("expected lost", Health.format(counts.expectedLost()));
    }
    summary.put(
        "state's traffic",
        "%s requests, %s bytes read, %s written"
            .formatted(
                run.traffic().requests(), run.traffic().bytesRead(), run.traffic().bytesWritten()));
  }
}
