package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Seeded random join graphs, with nulls, skew, outer joins and random inputs, against stock Spark.
 * {@code -Dbloomfold.joinGraphs} sets how many.
 */
@Tag("slow")
class AutoGraphTest {
  private static final int GRAPHS = Integer.getInteger("bloomfold.joinGraphs", 12);
  private static final int FIRST = Integer.getInteger("bloomfold.firstGraph", 0);
  private static final List<String> TYPES =
      List.of("", "", "", "", "LEFT", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI");

  private Random random;

  @Test
  void everyGraphGivesThePlainRowsAndMostDropSomeEarly(@TempDir Path folder) {
    SparkSession spark = AutoQuery.session();
    for (int table = 0; table < 4; table++) {
      String path = folder + "/t" + table;
      spark
          .range(0, 60L << (2 * table), 1, 2)
          .selectExpr(
              "IF(id % 23 = 0, NULL, id % 1000) AS a",
              "int(CASE WHEN id % 29 = 0 THEN NULL WHEN id % 97 < 3 THEN 1 ELSE pmod(hash(id),"
                  + " 1000) END) AS b",
              "id AS v")
          .write()
          .parquet(path);
      spark.read().parquet(path).createOrReplaceTempView("t" + table);
    }
    int filtered = 0;
    for (int seed = FIRST; seed < FIRST + GRAPHS; seed++) {
      random = new Random(seed * 7919L);
      spark.conf().set(AutoQuery.BROADCAST_BYTES, pick(-1, -1, 2000, 10_000));
      String graph = rows(2 + random.nextInt(4));
      String sql =
          "/* seed %s */ SELECT count(*), sum(hash(a, b, v)) FROM %s".formatted(seed, graph);
      filtered += AutoQuery.run(spark, sql).dropped() > 0 ? 1 : 0;
    }
    assertThat(filtered).isGreaterThan(GRAPHS / 3);
  }

  /** Returns a subquery with the columns a, b and v. */
  private String rows(int tables) {
    String input = tables == 1 ? table() : join(tables);
    return switch (random.nextInt(12)) {
      case 0 -> "(SELECT a, max(b) AS b, sum(v) AS v FROM %s GROUP BY a)".formatted(input);
      case 1 ->
          "(SELECT a, b, count(*) AS v FROM %s GROUP BY a, b HAVING min(v) %% 7 = 1)"
              .formatted(input);
      case 2 ->
          "(SELECT a, b, rank() OVER (PARTITION BY %s ORDER BY v) AS v FROM %s)"
              .formatted(pick("a", "b"), input);
      case 3 -> "(SELECT * FROM %s UNION ALL SELECT b, a, v FROM %s)".formatted(input, table());
      case 4 -> "(SELECT * FROM %s ORDER BY v, a, b LIMIT 200)".formatted(input);
      default -> input;
    };
  }

  private String table() {
    return "(SELECT * FROM t%s WHERE %s)"
        .formatted(
            random.nextInt(4),
            pick("true", "true", "true", "v % 5 = 1", "a < 200", "b > 700", "rand(3) < 0.4"));
  }

  private String join(int tables) {
    int left = 1 + random.nextInt(tables - 1);
    String type = TYPES.get(random.nextInt(TYPES.size()));
    String other = type.contains(" ") ? "l" : pick("l", "r");
    return "(SELECT %s.a, %s.b, l.v + coalesce(%s.v, 0) AS v FROM %s l %s JOIN %s r ON l.%s %s r.%s%s)"
        .formatted(
            other,
            type.contains(" ") ? "l" : pick("l", "r"),
            type.contains(" ") ? "l" : "r",
            rows(left),
            type,
            rows(tables - left),
            pick("a", "b"),
            pick("=", "=", "=", "=", "<=>"),
            pick("a", "a", "b"),
            pick("", "", "", " AND l.v % 2 = r.v % 2", " AND l.v > r.v"));
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
