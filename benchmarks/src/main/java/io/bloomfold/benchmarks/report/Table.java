package io.bloomfold.benchmarks.report;

import java.util.Locale;

/** Prints a Markdown table, ready for docs/performance.md. */
public final class Table {
  private Table() {}

  public static void start(String title, String... columns) {
    System.out.printf("%n### %s%n%n| %s |%n", title, String.join(" | ", columns));
    System.out.println("|---".repeat(columns.length) + "|");
  }

  public static void row(String... cells) {
    System.out.println("| " + String.join(" | ", cells) + " |");
  }

  public static String number(double value, int decimals) {
    return String.format(Locale.ROOT, "%." + decimals + "f", value);
  }
}
