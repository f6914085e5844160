package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random tables and queries give stock Spark's rows and metrics. By default this is a short run;
 * {@code ci/differential} sets the properties that make it a long one.
 */
@Tag("slow")
class DifferentialTest {
  private static final long SEED = Long.getLong("differential.seed", 1);
  private static final int TABLES = Integer.getInteger("differential.tables", 10);
  private static final int QUERIES = Integer.getInteger("differential.queries", 6);
  private static final int EDGE_TABLES = Integer.getInteger("differential.edges", 2);
  private static final int KILLS = Integer.getInteger("differential.kills", 3);

  /** Chooses tables by names such as "ORC TIMESTAMP". */
  private static final String ONLY =
      System.getProperty("differential.only", Tables.HAS_LAKEHOUSES ? "(ICEBERG|DELTA).*" : ".*");

  @TempDir private Path folder;

  private record Table(TableKind kind, KeyKind key) {}

  /** Orders the pairs so that each kind of table comes once before any comes again. */
  private static List<Table> tables() {
    Random random = new Random(SEED);
    Map<Table, Double> places = new HashMap<>();
    for (TableKind kind : TableKind.values()) {
      List<KeyKind> keys =
          new ArrayList<>(Stream.of(KeyKind.values()).filter(kind::takes).toList());
      Collections.shuffle(keys, random);
      keys.forEach(
          key -> places.put(new Table(kind, key), keys.indexOf(key) + random.nextDouble()));
    }
    return places.keySet().stream()
        .filter(table -> !table.kind.isLakehouse() || Tables.HAS_LAKEHOUSES)
        .filter(table -> (table.kind + " " + table.key).matches(ONLY))
        .sorted(Comparator.comparing(places::get))
        .toList();
  }

  @Test
  void eachQueryGivesTheRowsOfStockSpark() {
    Differential run = new Differential(folder);
    for (Table table : tables().stream().limit(TABLES).toList()) {
      run.run(Tables.session(), table.kind, table.key, SEED, QUERIES);
    }
    System.out.println("Differential: " + run);

    assertThat(run.differences).isEmpty();
    assertThat(run.compared).isGreaterThan(Math.min(TABLES, tables().size()) * QUERIES * 4 / 5);
    // Comet is left its dedups, outer joins and computed keys.
    assertThat(run.usedAFilter()).isGreaterThan(run.compared / (Tables.HAS_COMET ? 6 : 3));
    assertThat(run.filtered).containsKey(Differential.Fault.FAILED_TASK);
  }

  @Test
  void eachEdgeValueFindsItsRows() {
    Differential run = new Differential(folder);
    for (Table table : tables().stream().limit(EDGE_TABLES).toList()) {
      run.runEdges(Tables.session(), table.kind, table.key, SEED);
    }
    System.out.println("Differential, by edge value: " + run);
    assertThat(run.differences).isEmpty();
    assertThat(run.usedAFilter()).isGreaterThan(run.compared / 3);
  }

  @Test
  void aKilledExecutorChangesNoRow() {
    Map<String, String> settings = Tables.settings();
    settings.put("spark.shuffle.io.maxRetries", "0");
    settings.put("spark.task.maxFailures", "8");
    Differential run = new Differential(folder);
    List<Table> tables = tables().stream().filter(table -> table.key != KeyKind.COLLATED).toList();
    for (Table table : tables.stream().limit((KILLS + 2) / 3).toList()) {
      SparkSession spark = AutoQuery.forSmallTables(TestSpark.cluster(1024, settings));
      run.run(spark, table.kind, table.key, SEED, Math.min(KILLS, 3));
    }
    System.out.println("Differential, with killed executors: " + run);

    assertThat(run.differences).isEmpty();
    assertThat(run.filtered).containsKey(Differential.Fault.KILLED_EXECUTOR);
  }
}
