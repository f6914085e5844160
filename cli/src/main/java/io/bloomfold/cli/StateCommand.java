package io.bloomfold.cli;

import io.bloomfold.cli.internal.tables.InputTable;
import io.bloomfold.cli.internal.tables.SparkTable;
import io.bloomfold.hadoop.internal.state.Engine;
import io.bloomfold.hadoop.internal.state.Maintenance;
import io.bloomfold.hadoop.internal.state.RunOptions;
import io.bloomfold.hadoop.internal.state.store.DirectoryStore;
import io.bloomfold.spark.DedupRun;
import io.bloomfold.spark.DedupState;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
    name = "state",
    description = "Show, seed, compact, rewind or repair a state of dedup, or forget runs or keys.")
final class StateCommand extends Subcommand {
  private static final String DIRECTORY = "The directory given to dedup --state.";

  @Override
  void run() {
    throw new ParameterException(spec.commandLine(), "Missing required subcommand");
  }

  @Command(description = "Show the settings, the retention, the size, the health and the runs.")
  void show(
      @Parameters(paramLabel = "DIR", description = DIRECTORY) String directory,
      @Option(names = "--json", description = "Print one JSON object.") boolean json,
      @Mixin ConfOption settings)
      throws IOException {
    DirectoryStore store = DirectoryStore.at(directory, settings.hadoopConf());
    DirectoryStore.Version now = store.existing();
    new StateReport(now.state(), now.format(), store.files()).print(json, console);
  }

  @Command(description = "Record the keys of a history, and write no rows.")
  void seed(
      @Parameters(index = "0", paramLabel = "DIR", description = DIRECTORY) String directory,
      @Parameters(
              index = "1..*",
              arity = "1..*",
              paramLabel = "INPUT",
              description = KeyOptions.INPUTS)
          List<String> inputs,
      @Mixin StateOptions kept,
      @Mixin KeyOptions key,
      @Mixin SparkStarter master)
      throws IOException {
    kept.check();
    Summary summary = new Summary();
    InputTable table = key.table(inputs, directory, master.hadoopConf(), console);
    try (SparkSession spark = master.start(console)) {
      SparkTable keyed = key.onSpark(spark, table, true);
      DedupRun run =
          key.applyTo(kept.open(spark, directory), console).seed(keyed.rows(), keyed.keyNames());
      summary.put("run", run.id()).put("rows in", run.rowsIn()).put("new keys", run.newRows());
    }
    summary.print(console);
  }

  @Command(description = "Let the keys that one run output count as new again. Exact mode only.")
  void forget(
      @Parameters(paramLabel = "DIR", description = DIRECTORY) String directory,
      @Parameters(paramLabel = "RUN", description = "The run's number.") int run,
      @Mixin ConfOption settings)
      throws IOException {
    maintenance(directory, settings, null).forget(run);
  }

  @Command(description = "Set the state's time back, after a run with a wrong --time.")
  void rewind(
      @Parameters(paramLabel = "DIR", description = DIRECTORY) String directory,
      @Option(
              names = "--time",
              paramLabel = "DATE",
              converter = Arguments.Time.class,
              description = "The state's new time (default: now).")
          @Nullable Clock clock,
      @Mixin ConfOption settings)
      throws IOException {
    maintenance(directory, settings, clock).rewind();
  }

  @Command(
      name = "forget-keys",
      description = "Let the keys of some rows count as new again. Exact mode only.")
  void forgetKeys(
      @Parameters(index = "0", paramLabel = "DIR", description = DIRECTORY) String directory,
      @Parameters(
              index = "1..*",
              arity = "1..*",
              paramLabel = "INPUT",
              description = KeyOptions.INPUTS)
          List<String> inputs,
      @Mixin KeyOptions key,
      @Mixin SparkStarter master)
      throws IOException {
    Summary summary = new Summary();
    InputTable table = key.table(inputs, directory, master.hadoopConf(), console);
    try (SparkSession spark = master.start(console)) {
      SparkTable keyed = key.onSpark(spark, table, true);
      summary.put(
          "keys forgotten",
          key.applyTo(DedupState.exact(spark, directory), console)
              .forgetKeys(keyed.rows(), keyed.keyNames()));
    }
    summary.print(console);
  }

  @Command(description = "Rewrite the state without what has expired or was forgotten.")
  void compact(
      @Parameters(paramLabel = "DIR", description = DIRECTORY) String directory,
      @Option(
              names = "--time",
              paramLabel = "DATE",
              converter = Arguments.Time.class,
              description = "Expire keys as of this date (default: now, or the last run's --time).")
          @Nullable Clock clock,
      @Option(names = "--allow-future-time", description = StateOptions.ALLOW_FUTURE)
          boolean allowsFuture,
      @Mixin SparkStarter master)
      throws IOException {
    try (SparkSession spark = start(directory, master)) {
      DedupState state = DedupState.exact(spark, directory).withWarnings(console::warn);
      state = allowsFuture ? state.allowingFutureTime() : state;
      (clock == null ? state : state.withClock(clock)).compact();
    }
  }

  @Command(description = "Replace damaged filters with ones made from the keys. Exact mode only.")
  void rebuild(
      @Parameters(paramLabel = "DIR", description = DIRECTORY) String directory,
      @Mixin SparkStarter master)
      throws IOException {
    try (SparkSession spark = start(directory, master)) {
      DedupState.exact(spark, directory).withWarnings(console::warn).rebuild();
    }
  }

  /**
   * Returns the maintenance that needs no Spark. Going back expires no key, so it takes any time.
   */
  private Maintenance maintenance(String directory, ConfOption settings, @Nullable Clock clock)
      throws IOException {
    return new Maintenance(
        DirectoryStore.at(directory, settings.hadoopConf()),
        Engine.local(),
        new RunOptions(null, clock, true, null, console::warn));
  }

  /** Refuses a wrong name before Spark starts. */
  private SparkSession start(String directory, SparkStarter master) throws IOException {
    DirectoryStore.at(directory, master.hadoopConf()).existing();
    return master.start(console);
  }
}
