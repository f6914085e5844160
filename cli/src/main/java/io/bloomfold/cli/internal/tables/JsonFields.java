package io.bloomfold.cli.internal.tables;

import io.bloomfold.cli.internal.formats.JsonRows;
import io.bloomfold.hadoop.internal.files.LineSplit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;

/** Finds the names of the fields of JSON Lines, which have no header. */
record JsonFields(InputTable table, InputTable.Scanner scanner) {
  /** Lines to read for the name of a key. */
  private static final int HEAD_LINES = 1000;

  private static final int MOST_FIELDS = 1000;

  /**
   * Returns the name of every top-level field of any line, in the order met, and of the nested ones
   * that lie beside some paths. It reads all files.
   */
  List<String> all(List<String> paths) throws IOException {
    List<String> names =
        scanner
            .collect((splits, conf) -> names(splits, conf, paths, Long.MAX_VALUE).iterator())
            .stream()
            .distinct()
            .toList();
    if (names.size() > MOST_FIELDS) {
      throw new IOException(
          table.name() + " has more than the limit of " + MOST_FIELDS + " different fields");
    }
    return names;
  }

  /**
   * Returns the real names of the fields that a user means, which may be nested. The first lines
   * usually have them.
   */
  List<String> find(List<String> wanted) throws IOException {
    if (wanted.isEmpty()) {
      return wanted;
    }
    List<LineSplit> splits = table.tasks(1).stream().flatMap(List::stream).toList();
    List<String> head = names(splits, table.input().conf(), wanted, HEAD_LINES);
    List<String> known = head.containsAll(wanted) ? head : all(List.copyOf(wanted));
    List<String> fields = new ArrayList<>();
    for (String name : wanted) {
      fields.add(known.isEmpty() ? name : known.get(table.find(name, known)));
    }
    return fields.stream().distinct().toList();
  }

  private static List<String> names(
      List<LineSplit> splits, Configuration conf, List<String> paths, long mostLines)
      throws IOException {
    Set<String> names = new LinkedHashSet<>();
    JsonRows.Fields fields = new JsonRows.Fields(List.of(), List.of(), paths, List.of());
    GenericInternalRow row = new GenericInternalRow(1);
    long lines = 0;
    for (int i = 0; i < splits.size() && lines < mostLines; i++) {
      try (JsonRows rows = new JsonRows(splits.get(i), conf, fields, names::add)) {
        while (lines < mostLines && names.size() <= MOST_FIELDS && rows.read(row)) {
          lines++;
        }
      }
    }
    return List.copyOf(names);
  }
}
