package io.bloomfold.cli;

import io.bloomfold.cli.internal.formats.Format;
import io.bloomfold.cli.internal.tables.KeyedTable;
import io.bloomfold.cli.internal.tables.PartFiles;
import io.bloomfold.cli.internal.tables.Table;
import io.bloomfold.hadoop.internal.files.Output;
import io.bloomfold.internal.Health;
import io.bloomfold.spark.Dedup;
import io.bloomfold.spark.DedupOptions;
import io.bloomfold.spark.DedupResult;
import io.bloomfold.spark.DedupRun;
import io.bloomfold.spark.DedupState;
import io.bloomfold.spark.UrlRules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
    name = "dedup",
    description =
        "Write one row for each distinct key, or, with --state, for each that no earlier run saw. Runs on Spark.")
final class DedupCommand extends Subcommand {
  @Parameters(paramLabel = "INPUT", arity = "1..*", description = KeyOptions.INPUTS)
  private List<String> inputs = new ArrayList<>();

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

  @Override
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
    Table table = key.table(inputs, state, console);
    if (state == null) {
      distinct(table, summary);
    } else if (dryRun) {
      ask(table, state, summary);
    } else {
      newRows(table, state, summary);
    }
    summary.print(console);
  }

  private void distinct(Table table, Summary summary) throws IOException {
    try (Output written = output.open(console, table)) {
      try (SparkSession spark = key.start(console)) {
        KeyedTable keyed = key.keyed(spark, table, false);
        UrlRules rules = key.rules();
        DedupOptions compared = DedupOptions.defaults().keepingEmptyKeys();
        DedupResult<Row> result =
            Dedup.plan(
                keyed.rows(),
                rules == null ? compared : compared.withUrlRules(rules),
                keyed.keyNames());
        long in = result.rowsIn();
        keyed.requireRows(in);
        long out = write(result.rows(), written.draft(), table, keyed);
        requireBalance(in, out, result.duplicates());
        summary.put("rows in", in).put("rows out", out).put("duplicates", in - out);
        key.describeOddRows(summary, result.keylessRows(), result.unparsedUrls());
        summary.share("skipped the shuffle", result.skippedRows(), in - result.keylessRows());
      }
      written.publish();
    }
  }

  private void ask(Table table, String directory, Summary summary) throws IOException {
    try (Output written = output.open(console, table)) {
      try (SparkSession spark = key.start(console)) {
        KeyedTable keyed = key.keyed(spark, table, true);
        Dataset<Row> fresh =
            key.applyTo(kept.open(spark, directory), console)
                .newRows(keyed.rows(), keyed.keyNames());
        summary
            .put("run", "none; nothing was recorded")
            .put("rows out", write(fresh, written.draft(), table, keyed));
      }
      written.publish();
    }
  }

  private void newRows(Table table, String directory, Summary summary) throws IOException {
    if (!toTable) {
      output.check(console, table);
    } else if (table.format() != Format.PARQUET) {
      throw new IOException(
          "--table needs Parquet, whose columns have types; " + table.name() + " is text");
    }
    DedupRun run;
    try (SparkSession spark = key.start(console)) {
      DedupState seen = key.applyTo(kept.open(spark, directory), console);
      if (toTable) {
        // A table takes values in Spark's own types, which are not those that carry them to a file.
        run =
            seen.appendNewRows(
                spark.read().parquet(inputs.toArray(String[]::new)), output.table(), key.names());
      } else {
        KeyedTable keyed = key.keyed(spark, table, true);
        run = output.newRows(seen, keyed, writer(table, keyed), append, console);
      }
    }
    summary.put(
        "run", run.id() + (run.finishedEarlier() ? ", finished earlier; nothing was changed" : ""));
    summary.put("rows in", run.rowsIn()).put("rows out", run.newRows() + run.keylessRows());
    summary.put("duplicates", run.duplicates()).put("seen before", run.seenBefore());
    key.describeOddRows(summary, run.keylessRows(), run.unparsedUrls());
    if (kept.isApproximate()) {
      summary.put("expected lost", Health.format(run.expectedLost()));
    }
    summary.put(
        "state's traffic",
        "%s requests, %s bytes read, %s written"
            .formatted(run.storeRequests(), run.bytesRead(), run.bytesWritten()));
  }

  private long write(Dataset<Row> rows, Path draft, Table table, KeyedTable keyed)
      throws IOException {
    return new PartFiles(draft, output.isStandard(), table)
        .write(keyed.asStored(rows), keyed.schema());
  }

  private static void requireBalance(long in, long out, long dropped) throws IOException {
    if (in != out + dropped) {
      throw new IOException(
          "%s rows were read, but %s written and %s dropped as repeats; the output was discarded"
              .formatted(in, out, dropped));
    }
  }

  /** Returns what writes a run's rows as part files. */
  private DedupState.Writer writer(Table table, KeyedTable keyed) {
    return new DedupState.Writer() {
      private long written;

      @Override
      public void write(Dataset<Row> rows, String directory) throws IOException {
        written = DedupCommand.this.write(rows, new Path(directory), table, keyed);
      }

      @Override
      public void check(DedupRun run) throws IOException {
        keyed.requireRows(run.rowsIn());
        // The shards count the keys that they drop apart from the tasks that write.
        requireBalance(run.rowsIn(), written, run.duplicates() + run.seenBefore());
      }
    };
  }
}
