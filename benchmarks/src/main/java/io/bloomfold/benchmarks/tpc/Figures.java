package io.bloomfold.benchmarks.tpc;

import io.bloomfold.benchmarks.report.Table;
import io.bloomfold.benchmarks.spark.Job;
import java.util.EnumMap;
import java.util.Map;

/** A row of the table: the medians of one query, or their sums over many. */
final class Figures {
  private final Map<Mode, Double> seconds = new EnumMap<>(Mode.class);
  private final Map<Mode, Double> shuffled = new EnumMap<>(Mode.class);
  private long filters;

  static void startTable(String title) {
    Table.start(
        title,
        "Query",
        "Stock, s",
        "Forced, s",
        "Auto, s",
        "Ratio",
        "Stock, MB",
        "Auto, MB",
        "Filters");
  }

  void add(Mode mode, Job job) {
    seconds.merge(mode, job.seconds.median(), Double::sum);
    shuffled.merge(mode, job.shuffled.median(), Double::sum);
  }

  void countFilters(Answer answer) {
    filters += answer.filters();
  }

  void print(String title) {
    Double stock = seconds.get(Mode.STOCK);
    Double auto = seconds.get(Mode.AUTO);
    Table.row(
        title,
        cell(seconds, Mode.STOCK, 2),
        cell(seconds, Mode.FORCED, 2),
        cell(seconds, Mode.AUTO, 2),
        stock == null || auto == null ? "-" : Table.number(stock / auto, 2) + "x",
        cell(shuffled, Mode.STOCK, 0),
        cell(shuffled, Mode.AUTO, 0),
        "" + filters);
  }

  private static String cell(Map<Mode, Double> figures, Mode mode, int decimals) {
    Double figure = figures.get(mode);
    return figure == null ? "-" : Table.number(figure, decimals);
  }
}
