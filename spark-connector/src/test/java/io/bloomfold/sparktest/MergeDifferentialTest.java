package io.bloomfold.sparktest;

import static io.bloomfold.sparktest.QueryShape.pick;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random statements leave a table as stock Spark does: its rows, lineage, counts and change feed,
 * or their error. {@code ci/differential} makes this a long run.
 */
@Tag("lakehouse")
class MergeDifferentialTest {
  private static final long SEED = Long.getLong("differential.seed", 1);
  private static final int STATEMENTS = Integer.getInteger("differential.statements", 4);
  private static final int ROWS = 6000;

  private static final String MERGE = "MERGE INTO TARGET t USING source s ON EQUAL ";
  private static final String UPDATE = "WHEN MATCHED THEN UPDATE SET * ";
  private static final String INSERT = "WHEN NOT MATCHED THEN INSERT * ";

  /** Delta takes only the merges. */
  private static final List<String> SHAPES =
      List.of(
          MERGE + UPDATE + INSERT,
          MERGE + INSERT,
          MERGE + "WHEN MATCHED AND s.p > 0 THEN UPDATE SET v = concat(t.v, s.v)",
          MERGE + "AND t.p < 2 WHEN MATCHED AND s.id % 4 = 0 THEN DELETE " + UPDATE,
          MERGE + UPDATE + INSERT + "WHEN NOT MATCHED BY SOURCE AND t.id % 50 = 1 THEN DELETE",
          MERGE + UPDATE + "WHEN NOT MATCHED BY SOURCE AND t.p = 1 THEN UPDATE SET v = 'gone'",
          MERGE.replace("source", "batch") + "WHEN MATCHED THEN DELETE " + INSERT,
          MERGE
                  .replace("INTO", "WITH SCHEMA EVOLUTION INTO")
                  .replace("source", "(SELECT *, id + 1 AS added FROM source)")
              + UPDATE
              + INSERT,
          "DELETE FROM TARGET WHERE k IN (SELECT k FROM source)",
          "DELETE FROM TARGET t WHERE id = 7 OR EXISTS (SELECT 1 FROM source s WHERE EQUAL)",
          "UPDATE TARGET t SET v = 'set' WHERE EXISTS (SELECT 1 FROM source s WHERE EQUAL)",
          "UPDATE TARGET t SET p = 0 WHERE NOT EXISTS (SELECT 1 FROM source s WHERE EQUAL)");

  @TempDir private Path folder;

  private record Case(MergeTarget mode, String shape) {}

  /** Deals each statement for each mode, so that each mode comes once before any comes again. */
  private static List<Case> cases(Random random) {
    Map<Double, Case> dealt = new TreeMap<>();
    for (MergeTarget mode : MergeTarget.values()) {
      List<String> shapes = new ArrayList<>(SHAPES);
      shapes.removeIf(shape -> mode.isDelta() && !shape.startsWith("MERGE"));
      Collections.shuffle(shapes, random);
      shapes.forEach(
          shape -> dealt.put(shapes.indexOf(shape) + random.nextDouble(), new Case(mode, shape)));
    }
    return List.copyOf(dealt.values());
  }

  @Test
  void eachStatementDoesWhatItDoesInStockSpark() {
    Random random = new Random(SEED);
    List<Case> cases = cases(random);
    List<String> differences = new ArrayList<>();
    Map<String, Integer> errors = new TreeMap<>();
    int filtered = 0;
    for (int i = 0; i < STATEMENTS; i++) {
      try {
        Statement ours = run(cases.get(i % cases.size()), random);
        filtered += ours.dropped() > ROWS / 10 ? 1 : 0;
        errors.merge(ours.error(), 1, Integer::sum);
      } catch (AssertionError difference) {
        differences.add(i + ": " + difference.getMessage());
      }
    }
    System.out.printf(
        "Differential, statements: %s compared, %s with a filter, %s differences; %s%n",
        STATEMENTS, filtered, differences.size(), errors);
    assertThat(differences).isEmpty();
    assertThat(filtered).isGreaterThan(STATEMENTS / 3);
  }

  private Statement run(Case drawn, Random random) {
    SparkSession spark = Tables.session();
    String key =
        pick(
            random,
            "md5(string(id))",
            "nullif(id, 0)",
            "nullif(concat('é', id), 'é0')",
            "date_add(DATE '1890-01-01', int(id))");
    String ids =
        pick(random, "id * 120", "id * 120", "id DIV 10 * 700 + id % 10", "id", "id + 9000");
    String layout = pick(random, "", "", "PARTITIONED BY (p)");
    MergeSource source = MergeSource.values()[random.nextInt(MergeSource.values().length)];
    String sql = drawn.shape.replace("EQUAL", pick(random, "t.k = s.k", "t.k <=> s.k"));
    String broadcast = pick(random, "-1", "-1", "-1", "4k");
    boolean fails = random.nextInt(4) == 0;
    System.out.println(List.of(drawn.mode, key, ids, layout, source, broadcast, fails, sql));

    spark.conf().set(AutoQuery.BROADCAST_BYTES, broadcast);
    spark.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED");
    Statement.inputs(spark, ROWS, key, ids, folder);
    source.create(spark, folder);
    try {
      return Statement.compare(
              spark,
              drawn.mode,
              layout,
              folder,
              table -> {
                spark.sparkContext().setLocalProperty(TaskFaults.FAIL, fails ? "" : null);
                spark.sql(sql.replace("TARGET", table));
                spark.sparkContext().setLocalProperty(TaskFaults.FAIL, null);
              })
          .ours();
    } finally {
      spark.sparkContext().setLocalProperty(TaskFaults.FAIL, null);
      spark.catalog().clearCache();
    }
  }
}
