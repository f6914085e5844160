package io.bloomfold.cli.internal.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** An application's report, for a person. */
public final class ReportText {
  private static final int NAME_WIDTH = 40;

  private final Application application;
  private final int top;
  private final List<String> lines = new ArrayList<>();

  private ReportText(Application application, int top) {
    this.application = application;
    this.top = top;
  }

  /** Returns the lines, with at most {@code top} rows in each table. */
  public static List<String> of(Application application, int top) {
    ReportText text = new ReportText(application, top);
    text.heading();
    text.estimates();
    text.filters();
    text.unfilteredJoins();
    return text.lines;
  }

  private void heading() {
    lines.add(
        "%s (%s) shuffled %s MB."
            .formatted(
                plain(application.name), plain(application.log), mb(application.shuffledBytes)));
    if (!application.complete) {
      lines.add("The log ends before the application does, and is read as far as it goes.");
    }
    if (application.unfinishedQueries > 0) {
      lines.add(
          "Queries that failed or had not ended are left out: "
              + application.unfinishedQueries
              + ".");
    }
    if (application.queries.isEmpty()) {
      lines.add("No query had a filter, and none would gain by one.");
    }
  }

  private void estimates() {
    table(
        "Filters would save about %s MB."
            .formatted(total(application.wouldSave, Application.Shuffle::savedBytes)),
        List.of("Query", "For", "Tables", "Rows", "In vain", "MB", "Would save"),
        application.wouldSave,
        one ->
            Stream.of(
                query(one.query()),
                one.operation(),
                name(one.tables()),
                count(one.rows()),
                count(one.rowsInVain()),
                mb(one.bytes()),
                mb(one.savedBytes())));
  }

  private void filters() {
    table(
        "Filters saved about %s MB."
            .formatted(total(application.filters, Application.UsedFilter::savedBytes)),
        List.of(
            "Query",
            "For",
            "Tables",
            "Rows",
            "Saved",
            "Saved MB",
            "Files skipped",
            "Build ms",
            "Wait ms"),
        application.filters,
        one ->
            Stream.of(
                query(one.query()),
                one.operation(),
                name(one.tables()),
                count(one.rows()),
                count(one.savedRows()),
                mb(one.savedBytes()),
                count(one.skippedFiles()),
                count(one.buildMillis()),
                count(one.waitMillis())));
  }

  private void unfilteredJoins() {
    table(
        "Joins without a filter shuffled %s MB."
            .formatted(total(application.unfilteredJoins, Application.UnfilteredJoin::bytes)),
        List.of("Query", "Join", "MB", "Reason"),
        application.unfilteredJoins,
        one ->
            Stream.of(
                query(one.query()), name(one.tables()), mb(one.bytes()), plain(one.reason())));
  }

  private <T> void table(
      String title, List<String> header, List<T> all, Function<T, Stream<String>> cells) {
    if (all.isEmpty()) {
      return;
    }
    List<List<String>> rows = new ArrayList<>(List.of(header));
    all.stream().limit(top).forEach(one -> rows.add(cells.apply(one).toList()));
    lines.addAll(List.of("", title));
    for (List<String> row : rows) {
      lines.add(
          IntStream.range(0, header.size())
              .mapToObj(column -> pad(row.get(column), rows, column))
              .collect(Collectors.joining("  "))
              .stripTrailing());
    }
    if (all.size() > top) {
      lines.add("and %s more, which --top or --json shows".formatted(all.size() - top));
    }
  }

  /** Numbers go to the right. */
  private static String pad(String cell, List<List<String>> rows, int column) {
    int width = rows.stream().mapToInt(row -> row.get(column).length()).max().orElse(0);
    return rows.get(1).get(column).matches("[\\d.,]+")
        ? StringUtils.leftPad(cell, width)
        : StringUtils.rightPad(cell, width);
  }

  private String query(long id) {
    return name(id + ": " + application.queries.get(id));
  }

  private static String name(String text) {
    return StringUtils.abbreviate(plain(text), NAME_WIDTH);
  }

  /** A terminal would obey control characters, and those that turn the direction of writing. */
  private static String plain(String text) {
    return text.replaceAll("[\\s\\p{Z}]+", " ").replaceAll("\\p{C}", "?").strip();
  }

  private static <T> String total(List<T> all, ToLongFunction<T> bytes) {
    return mb(all.stream().mapToLong(bytes).sum());
  }

  private static String mb(long bytes) {
    return String.format(Locale.ROOT, "%,.1f", bytes / 1e6);
  }

  private static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }
}
