package io.bloomfold.cli.internal.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.ToLongFunction;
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
      lines.add(
          "The log ends, or is damaged, before its application ends, and is read as far as it goes.");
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
    new Table<>(application.wouldSave)
        .column("Query", one -> query(one.query()))
        .column("For", one -> one.operation())
        .column("Tables", one -> name(one.tables()))
        .column("Rows", one -> count(one.rows()))
        .column("In vain", one -> count(one.rowsInVain()))
        .column("MB", one -> mb(one.bytes()))
        .column("Would save", one -> mb(one.savedBytes()))
        .addUnder("Filters would save about %s MB.", Application.Shuffle::savedBytes);
  }

  private void filters() {
    new Table<>(application.filters)
        .column("Query", one -> query(one.query()))
        .column("For", one -> one.operation())
        .column("Tables", one -> name(one.tables()))
        .column("Rows", one -> count(one.rows()))
        .column("Saved", one -> count(one.savedRows()))
        .column("Saved MB", one -> mb(one.savedBytes()))
        .column("Files skipped", one -> count(one.skippedFiles()))
        .column("Build ms", one -> count(one.buildMillis()))
        .column("Wait ms", one -> count(one.waitMillis()))
        .addUnder("Filters saved about %s MB.", Application.UsedFilter::savedBytes);
  }

  private void unfilteredJoins() {
    new Table<>(application.unfilteredJoins)
        .column("Query", one -> query(one.query()))
        .column("Join", one -> name(one.tables()))
        .column("MB", one -> mb(one.bytes()))
        .column("Reason", one -> plain(one.reason()))
        .addUnder("Joins without a filter shuffled %s MB.", Application.UnfilteredJoin::bytes);
  }

  /** A header and the top rows of a list, which grow by a column at a time. */
  private final class Table<T> {
    private final List<T> all;
    private final List<StringJoiner> rows;

    Table(List<T> all) {
      this.all = all;
      this.rows =
          Stream.generate(() -> new StringJoiner("  "))
              .limit(1L + Math.min(top, all.size()))
              .toList();
    }

    /** Numbers go to the right. */
    Table<T> column(String header, Function<T, String> cell) {
      List<String> cells =
          Stream.concat(Stream.of(header), all.stream().limit(top).map(cell)).toList();
      int width = cells.stream().mapToInt(String::length).max().orElse(0);
      boolean numbers = !all.isEmpty() && cells.get(1).matches("[\\d.,]+");
      for (int i = 0; i < cells.size(); i++) {
        String text = cells.get(i);
        rows.get(i)
            .add(numbers ? StringUtils.leftPad(text, width) : StringUtils.rightPad(text, width));
      }
      return this;
    }

    /** Adds the table, unless it is empty, under a title that gives the sum of all rows' bytes. */
    void addUnder(String title, ToLongFunction<T> bytes) {
      if (!all.isEmpty()) {
        lines.addAll(List.of("", title.formatted(mb(all.stream().mapToLong(bytes).sum()))));
        rows.forEach(row -> lines.add(row.toString().stripTrailing()));
      }
      if (all.size() > top) {
        lines.add("and %s more, which --top or --json shows".formatted(all.size() - top));
      }
    }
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

  private static String mb(long bytes) {
    return String.format(Locale.ROOT, "%,.1f", bytes / 1e6);
  }

  private static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }
}
