package io.bloomfold.benchmarks.tpc;

import io.bloomfold.benchmarks.report.Table;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Checks on small tables that automatic filters are used, and change no query's rows. */
public final class TpcCheck {
  private final Failures failures = new Failures();
  private final TpcOptions options;
  private int queries;
  private int filtered;

  private TpcCheck(TpcOptions options) {
    this.options = options;
  }

  /** Fails if a query's rows differ, or if fewer than half of the queries used a filter. */
  public static void run(TpcOptions options) throws IOException {
    options.requireQueriesIn(Tpc.values());
    TpcCheck check = new TpcCheck(options);
    try (SparkSession spark = options.session()) {
      for (Tpc suite : Tpc.values()) {
        if (!options.queries(suite).isEmpty()) {
          check.suite(spark, suite);
        }
      }
    }
    System.out.printf("%n%d of %d queries used a filter%n", check.filtered, check.queries);
    check.failures.requireNone();
    if (2 * check.filtered < check.queries) {
      throw new IllegalStateException("the rows agree, but fewer than half used a filter");
    }
  }

  private void suite(SparkSession spark, Tpc suite) {
    SparkSession stock = suite.open(spark, options.data, Tpc.SMALL, Map.of());
    Map<String, String> settings = new HashMap<>(options.ours().settings(Tpc.SMALL));
    settings.put(Mode.MIN_SCAN_BYTES, "0");
    settings.put("spark.bloomfold.fallback", "false");
    SparkSession broadcasting = suite.open(spark, options.data, Tpc.SMALL, settings);
    settings.put(Mode.BROADCAST_BYTES, "-1");
    SparkSession shuffling = suite.open(spark, options.data, Tpc.SMALL, settings);
    Table.start("" + suite, "Query", "Rows", "Filters with broadcasts", "Filters without");
    for (String query : options.queries(suite)) {
      queries++;
      failures.attempt(
          suite + "/" + query,
          () -> {
            String sql = suite.text(query);
            Answer expected = Answer.of(stock, sql);
            long with = filters(expected, "auto with broadcasts", Answer.of(broadcasting, sql));
            long without = filters(expected, "auto without broadcasts", Answer.of(shuffling, sql));
            filtered += with + without > 0 ? 1 : 0;
            Table.row(query, "" + expected.rows().size(), "" + with, "" + without);
          });
    }
  }

  private long filters(Answer expected, String title, Answer answer) {
    if (options.explain) {
      System.err.println(title + "\n" + answer.execution().executedPlan());
    }
    expected.requireSameRows(title, answer);
    return answer.filters();
  }
}
