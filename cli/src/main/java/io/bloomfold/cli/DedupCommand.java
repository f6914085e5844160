package io.bloomfold.cli;

import static java.util.Objects.requireNonNull;

import io.bloomfold.cli.internal.tables.Format;
import io.bloomfold.cli.internal.tables.KeyedTable;
import io.bloomfold.cli.internal.tables.PartFiles;
import io.bloomfold.cli.internal.tables.Table;
import io.bloomfold.hadoop.internal.files.StagedOutput;
import io.bloomfold.hadoop.internal.options.Numbers;
import io.bloomfold.internal.Health;
import io.bloomfold.spark.internal.dedup.Distinct;
import io.bloomfold.spark.internal.history.StateRun;
import io.bloomfold.spark.internal.state.Settings;
import io.bloomfold.spark.internal.state.State;
import io.bloomfold.spark.internal.state.StateDirectory;
import io.bloomfold.spark.internal.state.Transaction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "dedup",
    description =
        "Write one row for each distinct key, or, with --state, for each that no earlier run saw. Runs on Spark.")
final class DedupCommand implements Callable<Integer> {
  private final Console console;

  @Spec private @Nullable CommandSpec spec;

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

  DedupCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    if (fpp != null && !approximate) {
      throw new ParameterException(requireNonNull(spec).commandLine(), "--fpp needs --approximate");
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
      newRows(table, new StateDirectory(state, options.hadoopConf()), summary);
    }
    summary.print(console);
    return ExitCode.OK;
  }

  private void distinct(Table table, Summary summary) throws IOException {
    try (StagedOutput staged = output.open(table)) {
      try (SparkSession spark = options.start(console)) {
        KeyedTable keyed = keyed(spark, table);
        KeyedTable.Deduplicated result = keyed.distinct(urls.rules());
        Distinct<Row> distinct = result.distinct();
        long in = distinct.keyedRows() + distinct.keylessRows();
        keyed.requireRows(in);
        long out = new PartFiles(staged, table).write(result.rows(), keyed.schema());
        requireBalance(in, out, distinct.duplicates());
        summary.put("rows in", in).put("rows out", out).put("duplicates", in - out);
        describeOddRows(summary, distinct.keylessRows(), result.unparsedUrls(), 0);
        summary.share("skipped the shuffle", distinct.skippedRows(), distinct.keyedRows());
      }
      output.finish(staged, console);
    }
  }

  private void newRows(Table table, StateDirectory directory, Summary summary) throws IOException {
    table.input().requireApartFrom(directory.root(), "state");
    Path target = output.target(table);
    StateRun run =
        new StateRun(
            directory, approximate ? rate(Transaction.peek(directory)) : null, urls.rules());
    StateRun.Result result;
    try (SparkSession spark = options.start(console)) {
      KeyedTable keyed = keyed(spark, table);
      result =
          run.run(keyed.rows(), keyed.key(), keyed.names(), new TableOutput(target, table, keyed));
    }
    State.Counts counts = result.run().counts();
    summary.put(
        "run",
        result.run().id() + (result.repeated() ? ", finished earlier; nothing was changed" : ""));
    summary.put("rows in", counts.rows()).put("rows out", counts.newRows() + counts.keyless());
    summary.put(
        "duplicates", counts.rows() - counts.keyless() - counts.newRows() - counts.seenBefore());
    summary.put("seen before", counts.seenBefore());
    describeOddRows(summary, counts.keyless(), counts.unparsed(), counts.expectedLost());
  }

  private KeyedTable keyed(SparkSession spark, Table table) throws IOException {
    KeyedTable keyed = KeyedTable.of(spark, table, columns, state != null);
    if (urls.rules() != null) {
      keyed.requireUrls();
    }
    return keyed;
  }

  private static void requireBalance(long in, long out, long dropped) throws IOException {
    if (in != out + dropped) {
      throw new IOException(
          "%s rows were read, but %s written and %s dropped as repeats; the output was discarded"
              .formatted(in, out, dropped));
    }
  }

  private double rate(@Nullable State existing) {
    boolean recorded = existing != null && !existing.settings().exact() && existing.nextRun() > 1;
    return fpp != null
        ? fpp
        : recorded ? requireNonNull(existing).settings().fpp() : Settings.APPROXIMATE_FPP;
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

  /** The output options, as a run on a state needs them. */
  private final class TableOutput implements StateRun.Output {
    private final @Nullable Path target;
    private final Table table;
    private final KeyedTable keyed;
    private long written;

    TableOutput(@Nullable Path target, Table table, KeyedTable keyed) {
      this.target = target;
      this.table = table;
      this.keyed = keyed;
    }

    @Override
    public @Nullable Path target() {
      return target;
    }

    @Override
    public StagedOutput open() throws IOException {
      return output.open(table);
    }

    @Override
    public void write(Dataset<Row> rows, StagedOutput staged) throws IOException {
      written = new PartFiles(staged, table).write(keyed.withoutExtras(rows), keyed.schema());
    }

    @Override
    public void check(State.Counts counts) throws IOException {
      keyed.requireRows(counts.rows());
      // The shards count the keys that they drop apart from the tasks that write.
      requireBalance(counts.rows(), written, counts.rows() - counts.newRows() - counts.keyless());
    }

    @Override
    public void warn(String warning) {
      console.warn(warning);
    }

    @Override
    public void publish(StagedOutput staged) throws IOException {
      try {
        output.finish(staged, console);
      } catch (ClosedOutput e) {
        throw new IOException(
            "standard output was closed early, so the state has not recorded this run", e);
      }
    }
  }
}
