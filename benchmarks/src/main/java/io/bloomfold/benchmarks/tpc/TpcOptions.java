package io.bloomfold.benchmarks.tpc;

import io.bloomfold.benchmarks.spark.JobRace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code tpch}, {@code tpcds} and {@code tpc-rows}. */
public final class TpcOptions {
  @Option(
      names = "--data",
      paramLabel = "DIRECTORY",
      description = "Where TPC tables are kept between runs (default: ${DEFAULT-VALUE}).")
  Path data = Path.of("benchmarks/target/tpc");

  @Option(names = "--scale", description = "Of tpch and tpcds (default: ${DEFAULT-VALUE}).")
  double scale = 3;

  @Option(names = "--comet", description = "Run TPC queries on Spark 4.1 with DataFusion Comet.")
  boolean comet;

  @Option(names = "--no-warm-up", description = "Do not first run the TPC queries on small tables.")
  boolean noWarmUp;

  @Option(names = "--explain", description = "Print each TPC query's final plan in the mode auto.")
  boolean explain;

  @Option(names = "--csv", paramLabel = "FILE", description = "Also write the TPC table there.")
  @Nullable Path csv;

  @Option(
      names = "--queries",
      split = ",",
      paramLabel = "QUERY",
      description = "Run only these TPC queries: q5, tpch/q5, or tpch for all of a suite.")
  private List<String> queries = new ArrayList<>();

  @Option(
      names = "--modes",
      split = ",",
      paramLabel = "MODE",
      description = "Run TPC queries only in these: ${COMPLETION-CANDIDATES}.")
  private Set<Mode> modes = EnumSet.noneOf(Mode.class);

  /** Returns the modes of a table's three columns. The last is Bloomfold's. */
  List<Mode> columns() {
    return comet
        ? List.of(Mode.STOCK, Mode.COMET, Mode.BOTH)
        : List.of(Mode.STOCK, Mode.FORCED, Mode.AUTO);
  }

  Mode ours() {
    return comet ? Mode.BOTH : Mode.AUTO;
  }

  /** Returns the mode that ours is compared with. */
  Mode peer() {
    return comet ? Mode.COMET : Mode.STOCK;
  }

  List<Mode> modes() {
    return columns().stream().filter(m -> modes.isEmpty() || modes.contains(m)).toList();
  }

  SparkSession session() {
    if (comet) {
      Map.of(
              "spark.plugins", "org.apache.spark.CometPlugin",
              "spark.shuffle.manager",
                  "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager",
              "spark.memory.offHeap.enabled", "true",
              "spark.memory.offHeap.size", "6g",
              "spark.comet.enabled", "false")
          .forEach(System::setProperty);
    }
    return JobRace.session();
  }

  /** Refuses a name that none of the suites has, since a typing error would check nothing. */
  void requireQueriesIn(Tpc... suites) {
    for (String name : queries) {
      if (Stream.of(suites).noneMatch(s -> s.queries().stream().anyMatch(q -> is(name, s, q)))) {
        throw new IllegalArgumentException("no query " + name + " in " + List.of(suites));
      }
    }
  }

  List<String> queries(Tpc suite) {
    return suite.queries().stream()
        .filter(query -> queries.isEmpty() || queries.stream().anyMatch(n -> is(n, suite, query)))
        .toList();
  }

  private static boolean is(String name, Tpc suite, String query) {
    return List.of(query, suite + "/" + query, suite.toString()).contains(name);
  }
}
