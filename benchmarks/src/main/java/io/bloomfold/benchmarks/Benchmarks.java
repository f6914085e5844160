package io.bloomfold.benchmarks;

import io.bloomfold.benchmarks.commands.CommandBenchmark;
import io.bloomfold.benchmarks.hadoop.MapReduceBenchmark;
import io.bloomfold.benchmarks.hadoop.WritableBenchmark;
import io.bloomfold.benchmarks.kernels.Contender;
import io.bloomfold.benchmarks.kernels.FilterRace;
import io.bloomfold.benchmarks.kernels.HashBenchmark;
import io.bloomfold.benchmarks.kernels.SizeSweep;
import io.bloomfold.benchmarks.kernels.StorageBenchmark;
import io.bloomfold.benchmarks.report.Charts;
import io.bloomfold.benchmarks.spark.BuildBenchmark;
import io.bloomfold.benchmarks.spark.ChangeBenchmark;
import io.bloomfold.benchmarks.spark.DistinctBenchmark;
import io.bloomfold.benchmarks.spark.GrowthBenchmark;
import io.bloomfold.benchmarks.spark.JoinBenchmark;
import io.bloomfold.benchmarks.spark.NewRowsBenchmark;
import io.bloomfold.benchmarks.spark.RunsBenchmark;
import io.bloomfold.benchmarks.spark.StreamBenchmark;
import io.bloomfold.benchmarks.tpc.Tpc;
import io.bloomfold.benchmarks.tpc.TpcBenchmark;
import io.bloomfold.benchmarks.tpc.TpcCheck;
import io.bloomfold.benchmarks.tpc.TpcOptions;
import io.bloomfold.internal.kernel.Kernels;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The entry point of {@code benchmarks/run}. */
@Command(name = "benchmarks/run", mixinStandardHelpOptions = true)
public final class Benchmarks implements Callable<Integer> {
  /** Runs its contenders in turn, the given number of times, and prints a table. */
  public interface Suite {
    void run(int rounds) throws Exception;
  }

  @Parameters(
      paramLabel = "NAME",
      defaultValue = "longs,bytes,strings,counting,scalable,concurrent,storage",
      split = ",",
      description =
          "Tables of docs/performance.md (default: ${DEFAULT-VALUE}), or charts to redraw the"
              + " images in docs.")
  private List<String> names = new ArrayList<>();

  @Option(names = "--rounds", description = "Turns for each contender (default: ${DEFAULT-VALUE}).")
  private int rounds = 3;

  @Option(
      names = "--contenders",
      split = ",",
      paramLabel = "FILTER",
      description = "Race these filters, and not a table's usual ones: ${COMPLETION-CANDIDATES}.")
  private List<Contender> contenders = new ArrayList<>();

  @Mixin private TpcOptions tpc = new TpcOptions();

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Benchmarks()).execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    Map<String, Suite> suites = new LinkedHashMap<>();
    FilterRace.all()
        .forEach((name, race) -> suites.put(name, turns -> race.run(turns, contenders)));
    suites.put("sizes", SizeSweep::run);
    suites.put("hashes", HashBenchmark::run);
    suites.put("storage", StorageBenchmark::run);
    suites.put("dedup-command", CommandBenchmark::run);
    suites.put("dedup-command-large", CommandBenchmark::runLarge);
    suites.put("build", turns -> BuildBenchmark.run(turns, 8));
    suites.put("build-200", turns -> BuildBenchmark.run(turns, 200));
    suites.put("changes", ChangeBenchmark::run);
    suites.put("join", JoinBenchmark::run);
    suites.put("left-join", JoinBenchmark::outer);
    suites.put("matches", JoinBenchmark::sweep);
    suites.put("tpch", turns -> TpcBenchmark.run(Tpc.TPCH, tpc, turns));
    suites.put("tpcds", turns -> TpcBenchmark.run(Tpc.TPCDS, tpc, turns));
    suites.put("tpc-rows", turns -> TpcCheck.run(tpc));
    suites.put("distinct", DistinctBenchmark::run);
    suites.put("latest", DistinctBenchmark::latest);
    suites.put(
        "store-urls", turns -> DistinctBenchmark.storeUrls(Path.of("benchmarks/target/urls")));
    suites.put("duplicates", DistinctBenchmark::sweep);
    suites.put("growth", GrowthBenchmark::run);
    suites.put("new-rows", NewRowsBenchmark::run);
    suites.put("new-rows-large", NewRowsBenchmark::runLarge);
    suites.put("small-batches", RunsBenchmark::againstLargeHistory);
    suites.put("thousand-runs", turns -> RunsBenchmark.thousand());
    suites.put("stream", StreamBenchmark::run);
    suites.put("mapreduce", MapReduceBenchmark::run);
    suites.put("writable", WritableBenchmark::run);
    suites.put("charts", turns -> Charts.draw(Path.of("docs")));
    System.out.printf(
        "Java %s, %d cores, %s kernel, %d rounds%n",
        Runtime.version(), Runtime.getRuntime().availableProcessors(), Kernels.ACTIVE, rounds);
    for (String name : names) {
      Suite suite = suites.get(name);
      if (suite == null) {
        System.err.println("no benchmark " + name + "; there are " + suites.keySet());
        return CommandLine.ExitCode.USAGE;
      }
      suite.run(rounds);
    }
    return CommandLine.ExitCode.OK;
  }
}
