package io.bloomfold.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What a command prints to standard error when it has finished. */
final class Summary {
  private final long start = System.nanoTime();
  private final List<String> lines = new ArrayList<>();

  Summary put(String label, Object value) {
    lines.add(Facts.line(label, value));
    return this;
  }

  Summary share(String label, long part, long whole) {
    return put(label, String.format(Locale.ROOT, "%.1f%%", 100.0 * part / Math.max(1, whole)));
  }

  void print(Console console) {
    put("time", String.format(Locale.ROOT, "%.1f s", (System.nanoTime() - start) / 1e9));
    lines.forEach(console.err()::println);
  }
}
