package io.bloomfold.examples;

import io.bloomfold.CountingBloomFilter;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;

/**
 * Keeps look-ups for absent keys away from a database. A counting filter follows the table's
 * inserts and deletes, so every change of the table must come through here.
 */
public final class CacheGuard {
  private final Connection database;
  private final CountingBloomFilter ids = CountingBloomFilter.create(100_000, 0.01);
  private int queries;

  /** Starts from the rows that the table already has. */
  CacheGuard(Connection database) throws SQLException {
    this.database = database;
    try (Statement all = database.createStatement();
        ResultSet rows = all.executeQuery("SELECT id FROM users")) {
      while (rows.next()) {
        ids.add(rows.getLong(1));
      }
    }
  }

  synchronized Optional<String> find(long id) throws SQLException {
    if (!ids.mightContain(id)) {
      return Optional.empty();
    }
    queries++;
    try (PreparedStatement select =
        database.prepareStatement("SELECT name FROM users WHERE id = ?")) {
      select.setLong(1, id);
      ResultSet row = select.executeQuery();
      return row.next() ? Optional.of(row.getString(1)) : Optional.empty();
    }
  }

  synchronized void insert(long id, String name) throws SQLException {
    // First, since a key too many costs a query, and a key too few would hide a row.
    ids.add(id);
    try (PreparedStatement insert = database.prepareStatement("INSERT INTO users VALUES (?, ?)")) {
      insert.setLong(1, id);
      insert.setString(2, name);
      insert.executeUpdate();
    }
  }

  synchronized void delete(long id) throws SQLException {
    try (PreparedStatement delete = database.prepareStatement("DELETE FROM users WHERE id = ?")) {
      delete.setLong(1, id);
      // Removing a key that was never added could erase another.
      if (delete.executeUpdate() == 1) {
        ids.remove(id);
      }
    }
  }

  public static void main(String[] arguments) throws SQLException {
    try (Connection database = DriverManager.getConnection("jdbc:h2:mem:");
        Statement setUp = database.createStatement()) {
      setUp.execute("CREATE TABLE users (id BIGINT PRIMARY KEY, name VARCHAR NOT NULL)");
      setUp.execute("INSERT INTO users SELECT x, 'user ' || x FROM SYSTEM_RANGE(1, 90000)");
      CacheGuard users = new CacheGuard(database);
      for (long id = 1; id <= 10_000; id++) {
        users.insert(90_000 + id, "new user");
        users.delete(id);
        users.delete(-id);
      }

      int found = 0;
      for (long id = 1; id <= 1_000_000; id++) {
        found += users.find(id).isPresent() ? 1 : 0;
      }
      System.out.println(
          "1000000 look-ups found " + found + " users in " + users.queries + " queries");
    }
  }
}
