package io.bloomfold.benchmarks.commands;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** A process in which DuckDB writes the distinct lines of one file to another. */
public final class DuckDbDistinct {
  private DuckDbDistinct() {}

  public static void main(String[] files) throws SQLException {
    try (Connection database = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = database.createStatement()) {
      statement.execute("SET preserve_insertion_order = false");
      statement.execute(
          "COPY (SELECT DISTINCT line FROM read_csv(%s, columns = {line: 'VARCHAR'}, header = false, delim = '\t', quote = '', auto_detect = false)) TO %s (HEADER false, QUOTE '', DELIMITER '\t')"
              .formatted(literal(files[0]), literal(files[1])));
    }
  }

  private static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
