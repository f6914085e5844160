package io.bloomfold.benchmarks.tpc;

import io.bloomfold.benchmarks.report.Table;
import io.bloomfold.benchmarks.spark.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SparkSession;

/** Times each query of a suite, with its planning, in each mode, and checks that they agree. */
public final class TpcBenchmark {
  private final SparkSession spark;
  private final Tpc suite;
  private final TpcOptions options;
  private final Map<Mode, SparkSession> sessions = new EnumMap<>(Mode.class);
  private final Figures total = new Figures();
  private final List<String> csv = new ArrayList<>();

  private TpcBenchmark(SparkSession spark, Tpc suite, TpcOptions options) {
    this.spark = spark;
    this.suite = suite;
    this.options = options;
    csv.add(String.join(",", Figures.header(options)));
    for (Mode mode : options.modes()) {
      sessions.put(
          mode, suite.open(spark, options.data, options.scale, mode.settings(options.scale)));
    }
  }

  /** Prints a row as each query ends. A query that fails is left out, and fails the run. */
  public static void run(Tpc suite, TpcOptions options, int rounds) throws IOException {
    options.requireQueriesIn(suite);
    Failures failures = new Failures();
    try (SparkSession spark = options.session()) {
      TpcBenchmark benchmark = new TpcBenchmark(spark, suite, options);
      if (!options.noWarmUp) {
        benchmark.warmUp(failures);
      }
      Table.start(suite + " at scale " + Tpc.plain(options.scale), Figures.header(options));
      List<String> queries = options.queries(suite);
      for (String query : queries) {
        failures.attempt(query, () -> benchmark.race(query, queries.indexOf(query), rounds));
      }
      benchmark.print(benchmark.total, "Total");
      if (options.csv != null) {
        Files.write(options.csv, benchmark.csv);
      }
    }
    failures.requireNone();
  }

  /** The limits shrink with the tables, so that the same joins and filters are compiled. */
  private void warmUp(Failures failures) {
    List<SparkSession> small = new ArrayList<>();
    for (Mode mode : options.modes()) {
      Map<String, String> settings = new HashMap<>(mode.settings(Tpc.SMALL));
      settings.put(Mode.BROADCAST_BYTES, "" + Math.round((10 << 20) * Tpc.SMALL / options.scale));
      settings.put(Mode.MIN_SCAN_BYTES, "0");
      small.add(suite.open(spark, options.data, Tpc.SMALL, settings));
    }
    for (String query : options.queries(suite)) {
      for (SparkSession session : small) {
        failures.attempt(query + ", warming up", () -> Answer.of(session, suite.text(query)));
      }
    }
  }

  private void race(String query, int position, int rounds) throws IOException, TimeoutException {
    String sql = suite.text(query);
    Map<Mode, Job> jobs = new EnumMap<>(Mode.class);
    sessions.forEach(
        (mode, session) ->
            jobs.put(mode, new Job(query, () -> {}, () -> Answer.of(session, sql), true)));
    Map<Mode, Answer> answers = new EnumMap<>(Mode.class);
    for (int round = 0; round < rounds; round++) {
      // Whoever goes first compiles the generated code that the modes share.
      List<Map.Entry<Mode, Job>> turns = new ArrayList<>(jobs.entrySet());
      Collections.rotate(turns, -position - round);
      for (Map.Entry<Mode, Job> turn : turns) {
        answers.put(turn.getKey(), (Answer) turn.getValue().measure(spark.sparkContext()));
      }
      Answer auto = answers.get(options.ours());
      if (options.explain && round == 0 && auto != null) {
        System.err.println(query + "\n" + auto.execution().executedPlan());
      }
      Answer expected = answers.values().iterator().next();
      answers.forEach((mode, answer) -> expected.requireSameRows(mode.toString(), answer));
    }
    Figures figures = new Figures();
    for (Figures sum : List.of(figures, total)) {
      jobs.forEach(sum::add);
      answers.values().forEach(sum::countFilters);
    }
    print(figures, query);
  }

  private void print(Figures figures, String title) {
    String[] cells = figures.cells(title, options);
    Table.row(cells);
    csv.add(String.join(",", cells));
  }
}
