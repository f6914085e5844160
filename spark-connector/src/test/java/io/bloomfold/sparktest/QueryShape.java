package io.bloomfold.sparktest;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * A query over the {@link Tables}, whose rows do not depend on its plan. In its text, KEYS stands
 * for some of the keys, ON and EQUAL for their comparison with the facts, ANYJOIN for a join of any
 * type that gives both sides' columns, and HINT for a way to run it.
 */
enum QueryShape {
  INNER("SELECT HINT f.id, f.k, d.i FROM facts f INNER JOIN KEYS d ON"),
  EQUAL_KEYS("SELECT id, i FROM facts JOIN KEYS USING (k)"),
  FACTS_LEFT("SELECT HINT f.id, d.i FROM facts f ANYJOIN KEYS d ON"),
  FACTS_RIGHT("SELECT HINT f.id, d.i, d.k FROM KEYS d ANYJOIN facts f ON AND f.id % 3 != d.i % 2"),
  SEMI("SELECT HINT f.id FROM facts f LEFT SEMI JOIN KEYS d ON"),
  SEMI_OF_KEYS("SELECT HINT d.i FROM KEYS d LEFT SEMI JOIN facts f ON"),
  ANTI("SELECT HINT f.id, f.k FROM facts f LEFT ANTI JOIN KEYS d ON"),
  ANTI_OF_KEYS("SELECT HINT d.i FROM KEYS d LEFT ANTI JOIN facts f ON AND f.id > d.i"),
  CROSS(
      "SELECT f.id, d.i, n.g FROM kinds n, KEYS d, facts f WHERE EQUAL AND f.g = n.g AND kind = 1"),
  CHAIN(
      "SELECT HINT f.id, d.i, n.g FROM facts f ANYJOIN KEYS d ON"
          + " ANYJOIN (SELECT * FROM kinds WHERE kind = 1) n ON f.g <=> n.g"),
  SHARED_KEY(
      "SELECT HINT f.id, d.i, e.i AS j FROM facts f ANYJOIN KEYS d ON ANYJOIN KEYS e ON e.k = d.k"),
  COMPOSITE("SELECT HINT f.id, d.i FROM facts f ANYJOIN KEYS d ON AND f.g = d.i % 7"),
  SELF("SELECT f.id, d.id AS j FROM facts f ANYJOIN (SELECT * FROM facts WHERE id = 41) d ON"),
  AGGREGATE(
      "SELECT HINT n, d.i FROM (SELECT k, sum(id) AS n FROM facts GROUP BY k) f ANYJOIN KEYS d ON"),
  HAVING(
      "SELECT f.id FROM facts f INNER JOIN"
          + " (SELECT k FROM facts GROUP BY k HAVING min(id) % 5 = 1) d ON"),
  RANK(
      "SELECT f.id, n, d.i FROM (SELECT *, rank() OVER (PARTITION BY k ORDER BY g) AS n,"
          + " sum(id) OVER (PARTITION BY k, g) AS s FROM facts) f ANYJOIN KEYS d ON WHERE n + s > 2"),
  OTHER_WINDOW(
      "SELECT f.id, n FROM (SELECT *, lag(id) OVER (PARTITION BY g ORDER BY id) AS n FROM facts) f"
          + " INNER JOIN KEYS d ON"),
  ROLLUP(
      "SELECT f.g, n, d.i FROM (SELECT k, g, count(*) AS n FROM facts GROUP BY ROLLUP (k, g)) f"
          + " ANYJOIN KEYS d ON"),
  LIMIT("SELECT f.id FROM (SELECT * FROM facts ORDER BY g, id LIMIT 99) f INNER JOIN KEYS d ON"),
  EXPLODE(
      "SELECT f.id, x FROM (SELECT *, explode(array(g, 1)) AS x FROM facts) f ANYJOIN KEYS d ON"),
  DISTINCT("SELECT DISTINCT k, parent, id % 2 AS odd FROM facts"),
  FIRST(
      "SELECT k, pair, first(pair * 2) FROM (SELECT k, id DIV 2 AS pair FROM facts) GROUP BY ALL"),
  ROW_NUMBER(
      "SELECT id, k FROM (SELECT *, row_number() OVER"
          + " (PARTITION BY k, id % 9 ORDER BY g DESC, twin, id) AS n FROM facts) WHERE n = 1"),
  TWO_DEDUPS(
      "SELECT id, k FROM (SELECT *, row_number() OVER (PARTITION BY twin, id % 11 ORDER BY id) AS m"
          + " FROM (SELECT *, row_number() OVER (PARTITION BY k, id % 9 ORDER BY g DESC, id) AS n"
          + " FROM facts) WHERE n = 1) WHERE m = 1"),
  NEW_ROWS("SELECT * FROM (SELECT DISTINCT k FROM facts WHERE id % 4 != 0) f ANTI JOIN KEYS d ON"),
  SESSION_WINDOW(
      "SELECT g, session_window.start FROM facts GROUP BY g, session_window(ts, '30 minutes')"),
  SESSIONS_JOINED(
      "SELECT n, d.i FROM (SELECT k, count(*) AS n FROM facts"
          + " GROUP BY k, session_window(ts, '10 seconds')) f INNER JOIN KEYS d ON"),
  TIME_WINDOW("SELECT k, window.start FROM facts GROUP BY k, window(ts, '10 seconds')"),
  SLIDING_WINDOW(
      "SELECT k, window.end FROM facts GROUP BY k, window(ts, '20 seconds', '5 seconds')"),
  UNION(
      "SELECT f.id, d.i FROM (SELECT id, k FROM facts UNION ALL SELECT -id, twin FROM facts) f"
          + " ANYJOIN KEYS d ON"),
  UNION_OF_KEYS(
      "SELECT f.id FROM facts f INNER JOIN (SELECT k FROM KEYS UNION SELECT k FROM KEYS) d ON"),
  UNION_OF_JOINS(
      "SELECT f.id, d.i FROM facts f INNER JOIN KEYS d ON"
          + " UNION ALL SELECT f.id, d.i FROM facts f INNER JOIN KEYS d ON"),
  INTERSECT("SELECT k FROM facts INTERSECT SELECT k FROM KEYS"),
  EXCEPT("SELECT k FROM facts EXCEPT SELECT k FROM KEYS"),
  EXCEPT_ALL("SELECT k FROM facts EXCEPT ALL SELECT k FROM KEYS"),
  IN("SELECT id FROM facts WHERE k IN (SELECT k FROM KEYS)"),
  IN_OF_A_UNION(
      "SELECT i FROM (SELECT * FROM KEYS UNION ALL SELECT * FROM KEYS)"
          + " WHERE k IN (SELECT k FROM facts)"),
  NOT_IN("SELECT i FROM KEYS WHERE k NOT IN (SELECT k FROM facts WHERE g = 1)"),
  EXISTS("SELECT i FROM KEYS d WHERE i = 2 OR EXISTS (SELECT 1 FROM facts f WHERE EQUAL)"),
  CORRELATED("SELECT i, (SELECT count(*) FROM facts f WHERE f.k = d.k) AS n FROM KEYS d"),
  SCALAR(
      "WITH j AS (SELECT f.id FROM facts f INNER JOIN KEYS d ON)"
          + " SELECT id FROM j WHERE id >= (SELECT avg(id) FROM j)"),
  RECURSIVE(
      "WITH RECURSIVE tree(id) AS (SELECT id FROM facts WHERE id = 5"
          + " UNION ALL SELECT f.id FROM facts f INNER JOIN tree t ON f.parent = t.id)"
          + " SELECT id FROM tree"),
  OBSERVED_FACTS("SELECT f.id, d.i FROM observed_facts f INNER JOIN KEYS d ON"),
  OBSERVED_BESIDE(
      "SELECT f.id, n.g FROM facts f INNER JOIN KEYS d ON INNER JOIN observed_kinds n ON f.g = n.g"),
  OBSERVED_RESULT("SELECT f.id, d.i FROM facts f INNER JOIN KEYS d ON"),
  CACHED_RESULT("SELECT f.id, d.i FROM facts f ANYJOIN KEYS d ON");

  private static final Pattern BLANKS =
      Pattern.compile("\\b(HINT|KEYS|ANYJOIN|EQUAL|(?<= d |s f )ON)\\b");

  private final String text;

  QueryShape(String text) {
    this.text = text;
  }

  /** Fills in the blanks, each by a draw of its own. */
  String draw(Random random, KeyKind key, Supplier<List<Integer>> someKeys) {
    String column =
        random.nextInt(6) == 0 && text.contains("f.id")
            ? "try_cast(k AS " + key.comparable() + ")"
            : "k";
    return BLANKS
        .matcher(text)
        .replaceAll(
            blank ->
                switch (blank.group()) {
                  case "HINT" ->
                      pick(random, "", "", "/*+ BROADCAST(d) */", "/*+ SHUFFLE_HASH(d) */");
                  case "KEYS" ->
                      "(SELECT i, %s AS k FROM keys WHERE i IN (%s))"
                          .formatted(column, someKeys.get().toString().replaceAll("[\\[\\]]", ""));
                  case "ANYJOIN" ->
                      pick(random, "INNER", "INNER", "LEFT", "RIGHT", "FULL") + " JOIN";
                  case "EQUAL" -> pick(random, "f.k = d.k", "f.k = d.k", "f.k <=> d.k");
                  default -> pick(random, "ON f.k = d.k", "ON f.k = d.k", "ON f.k <=> d.k");
                });
  }

  static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
