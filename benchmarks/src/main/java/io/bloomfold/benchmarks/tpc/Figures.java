package io.bloomfold.benchmarks.tpc;

import io.bloomfold.benchmarks.report.Table;
import io.bloomfold.benchmarks.spark.Job;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/** A row of the table: the medians of one query, or their sums over many. */
final class Figures {
  private final Map<Mode, Double> seconds = new EnumMap<>(Mode.class);
  private final Map<Mode, Double> shuffled = new EnumMap<>(Mode.class);
  private long filters;

  static String[] header(TpcOptions options) {
    List<String> names =
        options.columns().stream().map(mode -> StringUtils.capitalize(mode.toString())).toList();
    return new String[] {
      "Query",
      names.get(0) + " s",
      names.get(1) + " s",
      names.get(2) + " s",
      "Ratio",
      names.get(options.columns().indexOf(options.peer())) + " MB",
      names.get(2) + " MB",
      "Filters"
    };
  }

  void add(Mode mode, Job job) {
    seconds.merge(mode, job.seconds.median(), Double::sum);
    shuffled.merge(mode, job.shuffled.median(), Double::sum);
  }

  void countFilters(Answer answer) {
    filters += answer.filters();
  }

  String[] cells(String title, TpcOptions options) {
    Double peer = seconds.get(options.peer());
    Double ours = seconds.get(options.ours());
    return new String[] {
      title,
      cell(seconds, options.columns().get(0), 2),
      cell(seconds, options.columns().get(1), 2),
      cell(seconds, options.ours(), 2),
      peer == null || ours == null ? "-" : Table.number(peer / ours, 2),
      cell(shuffled, options.peer(), 0),
      cell(shuffled, options.ours(), 0),
      "" + filters
    };
  }

  private static String cell(Map<Mode, Double> figures, Mode mode, int decimals) {
    Double figure = figures.get(mode);
    return figure == null ? "-" : Table.number(figure, decimals);
  }
}
