package io.bloomfold.benchmarks.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Repeated measurements of one thing. The median resists the pauses of a shared machine. */
public final class Samples {
  private final List<Double> values = new ArrayList<>();

  public void add(double value) {
    values.add(value);
    values.sort(null);
  }

  public double median() {
    return (values.get((values.size() - 1) / 2) + values.get(values.size() / 2)) / 2;
  }

  /** Returns how many times as long as the reference this takes. */
  public String ratioTo(Samples reference) {
    return String.format(Locale.ROOT, "%.2fx", median() / reference.median());
  }

  /** Returns the median, with the lowest and the highest value as its error bar. */
  @Override
  public String toString() {
    String format = median() < 1 ? "%.2f (%.2f to %.2f)" : "%.1f (%.1f to %.1f)";
    return String.format(
        Locale.ROOT, format, median(), values.get(0), values.get(values.size() - 1));
  }
}
