package io.bloomfold.cli;

import io.bloomfold.cli.internal.formats.Format;
import io.bloomfold.cli.internal.tables.KeyedTable;
import io.bloomfold.cli.internal.tables.PartFiles;
import io.bloomfold.cli.internal.tables.Table;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.Output;
import io.bloomfold.hadoop.internal.options.Numbers;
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
  @Parameters(
      paramLabel = "INPUT",
      arity = "1..*",
      description =
          "Files, directories or globs of lines, CSV, TSV, JSON Lines or Parquet, compressed or not.")
  private List<String> inputs = new ArrayList<>();

  @Option(
      names = "--column",
      paramLabel = "NAME",
      split = ",",
      description = "The key (default: the whole row).")
  private List<String> columns = new ArrayList<>();

  @Option(
      names = "--state",
      paramLabel = "DIR",
      description = "Remembers keys from run to run. It is created if need be.")
  private @Nullable String state;

  @Option(
      names = "--approximate",
      description = "Keep only a filter in the state, and lose a few new keys.")
  private boolean approximate;

  @Option(
      names = "--fpp",
      paramLabel = "P",
      converter = Numbers.Rate.class,
      description =
          "The share of new keys that --approximate may lose (default: the state's, or 1e-6).")
  private @Nullable Double fpp;

  @Mixin private UrlOptions urls = new UrlOptions();
  @Mixin private OutputOptions output = new OutputOptions();
  @Mixin private SparkOptions options = new SparkOptions();

  @Override
  void run() throws IOException {
    if (fpp != null && !approximate) {
      throw new ParameterException(spec.commandLine(), "--fpp needs --approximate");
    }
    if (approximate && state == null) {
      console.warnUnused(
          fpp == null ? "--approximate" : "--approximate with --fpp",
          "without --state the result is always exact");
    }
    Summary summary = new Summary();
    Table table = options.table(inputs, columns, console);
    if (table.format() == Format.JSONL
        && columns.isEmpty()
        && (state != null || urls.rules() != null)) {
      // A state could not tell whole lines from the field that it took the day before.
      throw new IOException(
          "name the key of JSON Lines with --column, or take whole lines with --format lines");
    }
    if (state == null) {
      distinct(table, summary);
    } else {
      newRows(table, state, summary);
    }
    summary.print(console);
  }

  private void distinct(Table table, Summary summary) throws IOException {
    try (Output written = output.open(console, table)) {
      try (SparkSession spark = options.start(console)) {
        KeyedTable keyed = keyed(spark, table);
        UrlRules rules = urls.rules();
        DedupOptions compared = DedupOptions.defaults().keepingEmptyKeys();
        DedupResult<Row> result =
            Dedup.plan(
                keyed.rows(),
                rules == null ? compared : compared.withUrlRules(rules),
                keyed.key().toArray(String[]::new));
        long in = result.rowsIn();
        keyed.requireRows(in);
        long out = write(result.rows(), written.draft(), table, keyed);
        requireBalance(in, out, result.duplicates());
        summary.put("rows in", in).put("rows out", out).put("duplicates", in - out);
        describeOddRows(summary, result.keylessRows(), result.unparsedUrls(), 0);
        summary.share("skipped the shuffle", result.skippedRows(), in - result.keylessRows());
      }
      written.publish();
    }
  }

  private void newRows(Table table, String directory, Summary summary) throws IOException {
    table
        .input()
        .requireApartFrom(
            Locations.real(Locations.parse(directory, options.hadoopConf())), "state");
    output.check(console, table);
    DedupRun run;
    try (SparkSession spark = options.start(console)) {
      KeyedTable keyed = keyed(spark, table);
      run = output.newRows(state(spark, directory), keyed, writer(table, keyed), console);
    }
    summary.put(
        "run", run.id() + (run.finishedEarlier() ? ", finished earlier; nothing was changed" : ""));
    summary.put("rows in", run.rowsIn()).put("rows out", run.newRows() + run.keylessRows());
    summary.put("duplicates", run.duplicates()).put("seen before", run.seenBefore());
    describeOddRows(summary, run.keylessRows(), run.unparsedUrls(), run.expectedLost());
  }

  private KeyedTable keyed(SparkSession spark, Table table) throws IOException {
    KeyedTable keyed = KeyedTable.of(spark, table, columns, state != null);
    if (urls.rules() != null) {
      keyed.requireUrls();
    }
    return keyed;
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

  private DedupState state(SparkSession spark, String directory) {
    DedupState seen =
        fpp != null
            ? DedupState.approximate(spark, directory, fpp)
            : approximate
                ? DedupState.approximate(spark, directory)
                : DedupState.exact(spark, directory);
    UrlRules rules = urls.rules();
    return (rules == null ? seen : seen.withUrlRules(rules)).withWarnings(console::warn);
  }

  private void describeOddRows(Summary summary, long keyless, long unparsed, double lost) {
    if (keyless > 0 || !columns.isEmpty()) {
      summary.put("kept with no key", keyless);
    }
    if (urls.rules() != null) {
      summary.put("unparsable URLs", unparsed);
    }
    if (approximate) {
      summary.put("expected lost", Health.format(lost));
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
