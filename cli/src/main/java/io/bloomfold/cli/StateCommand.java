package io.bloomfold.cli;

import io.bloomfold.hadoop.internal.state.DirectoryStore;
import io.bloomfold.hadoop.internal.state.Settings;
import io.bloomfold.hadoop.internal.state.State;
import io.bloomfold.hadoop.internal.state.Transaction;
import io.bloomfold.spark.DedupState;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
    name = "state",
    description = "Show, compact or repair a state of dedup, or forget one of its runs.")
final class StateCommand extends Subcommand {
  private static final String DIRECTORY = "The directory given to dedup --state.";

  @Override
  void run() {
    throw new ParameterException(spec.commandLine(), "Missing required subcommand");
  }

  @Command(description = "Show the settings, the size and the runs.")
  void show(
      @Parameters(paramLabel = "DIR", description = DIRECTORY) String directory,
      @Option(names = "--json", description = "Print one JSON object.") boolean json)
      throws IOException {
    State state = open(directory, new SparkStarter()).existing().state();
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
    Transaction.forget(open(directory, new SparkStarter()), run);
  }

  @Command(
      description =
          "Merge the runs' key files and the filter's stages, and free what was forgotten.")
  void compact(
      @Parameters(paramLabel = "DIR", description = DIRECTORY) String directory,
      @Mixin SparkStarter master)
      throws IOException {
    open(directory, master).existing();
    try (SparkSession spark = master.start(console)) {
      DedupState.exact(spark, directory).compact();
    }
  }

  @Command(description = "Replace a damaged filter with one made from the keys. Exact mode only.")
  void rebuild(
      @Parameters(paramLabel = "DIR", description = DIRECTORY) String directory,
      @Mixin SparkStarter master)
      throws IOException {
    open(directory, master).existing();
    try (SparkSession spark = master.start(console)) {
      DedupState.exact(spark, directory).rebuild();
    }
  }

  /** Needs no Spark, so a wrong name can be refused before Spark starts. */
  private static DirectoryStore open(String name, SparkStarter master) throws IOException {
    return DirectoryStore.at(name, master.hadoopConf());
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
        .put("filterBytes", "filter bytes", State.bytes(state.filterFiles()))
        .put("keyBytes", "key bytes", State.bytes(state.keyFiles()))
        .put("files", "files", state.files().size());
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
