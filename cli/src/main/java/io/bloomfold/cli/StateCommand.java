package io.bloomfold.cli;

import io.bloomfold.spark.internal.history.Rebuild;
import io.bloomfold.spark.internal.state.Settings;
import io.bloomfold.spark.internal.state.State;
import io.bloomfold.spark.internal.state.StateDirectory;
import io.bloomfold.spark.internal.state.Transaction;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "state",
    description = "Show, compact or repair a state of dedup, or forget one of its runs.")
final class StateCommand {
  private static final String DIRECTORY = "The directory given to dedup --state.";

  private final Console console;

  StateCommand(Console console) {
    this.console = console;
  }

  @Command(description = "Show the settings, the size and the runs.")
  void show(
      @Parameters(paramLabel = "DIR", description = DIRECTORY) String directory,
      @Option(names = "--json", description = "Print one JSON object.") boolean json)
      throws IOException {
    State state = Transaction.read(open(directory, new MasterOption()));
    Facts facts = facts(state);
    List<Facts> runs = state.runs().stream().map(StateCommand::facts).toList();
    if (json) {
      facts.put("runs", "runs", runs.stream().map(Facts::byKey).toList());
    }
    facts.print(json, console);
    if (!json) {
      String row = "%5s  %-20s  %13s  %13s  %s";
      console.println("\n" + row.formatted("run", "time", "rows in", "new rows", "output"));
      for (State.Run run : state.runs()) {
        console.println(
            row.formatted(
                run.id(), run.time(), run.counts().rows(), run.counts().newRows(), run.output()));
      }
    }
  }

  @Command(description = "Let the keys that one run output count as new again. Exact mode only.")
  void forget(
      @Parameters(paramLabel = "DIR", description = DIRECTORY) String directory,
      @Parameters(paramLabel = "RUN", description = "The run's number.") int run)
      throws IOException {
    Transaction.forget(open(directory, new MasterOption()), run);
  }

  @Command(
      description =
          "Merge the runs' key files and the filter's stages, and free what was forgotten.")
  void compact(
      @Parameters(paramLabel = "DIR", description = DIRECTORY) String directory,
      @Mixin MasterOption master)
      throws IOException {
    StateDirectory state = open(directory, master);
    try (SparkSession spark = master.starter().start(console)) {
      Rebuild.compact(spark.sparkContext(), state);
    }
  }

  @Command(description = "Replace a damaged filter with one made from the keys. Exact mode only.")
  void rebuild(
      @Parameters(paramLabel = "DIR", description = DIRECTORY) String directory,
      @Mixin MasterOption master)
      throws IOException {
    StateDirectory state = open(directory, master);
    try (SparkSession spark = master.starter().start(console)) {
      Rebuild.filter(spark.sparkContext(), state);
    }
  }

  /** Opens a state that exists, so that a wrong name fails before Spark starts. */
  private static StateDirectory open(String name, MasterOption master) throws IOException {
    StateDirectory directory = new StateDirectory(name, master.starter().hadoopConf());
    Transaction.read(directory);
    return directory;
  }

  private static Facts facts(State state) {
    Settings settings = state.settings();
    return new Facts()
        .put("mode", "mode", settings.mode())
        .put("keyType", "key type", settings.keyType())
        .put("urlRules", "URL rules", settings.urlRules())
        .put("keys", "keys", state.runs().stream().mapToLong(run -> run.counts().newRows()).sum())
        .put("fpp", "promised rate", settings.fpp())
        .put("expectedFpp", "current rate", state.expectedFpp())
        .put("stages", "stages", state.stages().size())
        .put("filterBytes", "filter bytes", State.bytes(state.filterParts()))
        .put("keyBytes", "key bytes", State.bytes(state.keyParts()))
        .put("files", "files", state.filterParts().size() + state.keyParts().size());
  }

  private static Facts facts(State.Run run) {
    return new Facts()
        .put("id", "run", run.id())
        .put("time", "time", run.time())
        .put("output", "output", run.output())
        .put("rowsIn", "rows in", run.counts().rows())
        .put("newRows", "new rows", run.counts().newRows())
        .put("keylessRows", "kept with no key", run.counts().keyless())
        .put("unparsedUrls", "unparsable URLs", run.counts().unparsed())
        .put("expectedLost", "expected lost", run.counts().expectedLost());
  }
}
