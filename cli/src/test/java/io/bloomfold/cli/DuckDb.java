package io.bloomfold.cli;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A writer and reader of Parquet that shares no code with Spark's. */
final class DuckDb {
  private DuckDb() {}

  static Path write(Path file, String query, String... options) throws SQLException {
    String all = String.join(", ", options) + (options.length > 0 ? ", " : "") + "FORMAT parquet";
    query("COPY (%s) TO '%s' (%s)".formatted(query, file, all));
    return file;
  }

  /** Returns a file or an output directory as a table for a query. */
  static String table(Path path) {
    return "'" + path + (path.toFile().isDirectory() ? "/*.parquet'" : "'");
  }

  /** Returns the sorted rows, each with its values' text between bars. */
  static List<String> rows(Path path) throws SQLException {
    return query("SELECT COLUMNS(*)::VARCHAR FROM " + table(path) + " ORDER BY ALL");
  }

  /** Returns each column's name and type. */
  static List<String> types(Path path) throws SQLException {
    return query("SELECT column_name, column_type FROM (DESCRIBE FROM " + table(path) + ")");
  }

  static List<String> query(String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      statement.execute("SET autoinstall_known_extensions = false; SET TimeZone = 'UTC'");
      List<String> rows = new ArrayList<>();
      if (statement.execute(sql)) {
        ResultSet result = statement.getResultSet();
        while (result.next()) {
          StringJoiner row = new StringJoiner("|");
          for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            row.add(result.getString(i));
          }
          rows.add(row.toString());
        }
      }
      return rows;
    }
  }
}
