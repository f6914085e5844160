package io.bloomfold.sparktest;

import static io.bloomfold.sparktest.QueryShape.pick;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Draws tables and queries, runs each with and without Bloomfold, and counts what it finds. */
final class Differential {
  private static final String[] ZONES = {
    "UTC", "America/Los_Angeles", "Pacific/Apia", "Asia/Kathmandu", "Africa/Monrovia"
  };

  /** What goes wrong while Bloomfold's query runs. */
  enum Fault {
    NONE,
    FAILED_TASK,
    KILLED_EXECUTOR
  }

  private record Answer(
      List<String> rows, boolean filtered, boolean bypassed, TestSpark.Work work) {}

  final List<String> differences = new ArrayList<>();
  final Map<Fault, Integer> filtered = new EnumMap<>(Fault.class);
  final Map<String, Integer> refused = new TreeMap<>();
  int compared;
  int bypassed;

  private final Path folder;
  private final Deque<QueryShape> shapes = new ArrayDeque<>();

  Differential(Path folder) {
    this.folder = folder;
  }

  /** Stores one kind of key in one kind of table, and compares some queries of it. */
  void run(SparkSession spark, TableKind table, KeyKind key, long seed, int queries) {
    inSomeZones(
        spark,
        table,
        key,
        seed,
        (title, random) -> {
          List<Integer> stored = someValues(key, random);
          if (store(spark, table, key, stored, 1 + random.nextInt(5), random)) {
            for (int i = 0; i < queries; i++) {
              QueryShape shape = i == 0 ? QueryShape.INNER : nextShape(table, i, random);
              String sql = shape.draw(random, key, () -> someKeys(key, stored, random));
              compare(spark, title, shape, sql, random);
            }
          }
        });
  }

  /**
   * Joins each edge value by itself. The table has it in one file alone, and in one with each of
   * its neighbours, since a file's statistics fail on single values or on their order.
   */
  void runEdges(SparkSession spark, TableKind table, KeyKind key, long seed) {
    List<Integer> pairs =
        IntStream.range(0, 4 * key.edges()).map(i -> (i + 1) / 4).boxed().toList();
    inSomeZones(
        spark,
        table,
        key,
        seed,
        (title, random) -> {
          if (store(spark, table, key, pairs, 2, random)) {
            for (int edge = 0; edge < key.edges() - 1; edge++) {
              List<Integer> one = List.of(edge);
              String sql = QueryShape.EQUAL_KEYS.draw(random, key, () -> one);
              compare(spark, title, QueryShape.EQUAL_KEYS, sql, random);
            }
          }
        });
  }

  private static void inSomeZones(
      SparkSession spark,
      TableKind table,
      KeyKind key,
      long seed,
      BiConsumer<String, Random> queries) {
    Random random = new Random(seed * 1009 + (table + " " + key).hashCode());
    TimeZone machine = TimeZone.getDefault();
    try {
      String jvm = pick(random, ZONES);
      String session = pick(random, ZONES);
      spark.conf().set(AutoQuery.AUTO, false);
      TimeZone.setDefault(TimeZone.getTimeZone(jvm));
      spark.conf().set("spark.sql.session.timeZone", session);
      queries.accept("%s of %s, in %s %s".formatted(table, key, jvm, session), random);
    } finally {
      TimeZone.setDefault(machine);
      spark.catalog().clearCache();
    }
  }

  private static List<Integer> someValues(KeyKind key, Random random) {
    List<Integer> stored =
        new ArrayList<>(
            IntStream.range(0, key.size())
                .filter(i -> i < key.edges() ? random.nextInt(8) > 0 : random.nextInt(4) == 0)
                .boxed()
                .toList());
    if (random.nextBoolean()) {
      Collections.shuffle(stored, random);
    }
    return stored;
  }

  /** Returns false if stock Spark cannot store such a table. */
  private boolean store(
      SparkSession spark,
      TableKind table,
      KeyKind key,
      List<Integer> values,
      int perFile,
      Random random) {
    String times = pick(random, "INT96", "TIMESTAMP_MICROS", "TIMESTAMP_MICROS");
    spark.conf().set("spark.sql.parquet.outputTimestampType", times);
    try {
      Tables.create(spark, table, key, values, 12, perFile, folder);
    } catch (Exception refusal) {
      countRefusal(refusal);
      return false;
    }
    for (String view : List.of("facts", "kinds")) {
      observed(spark.table(view), view).createOrReplaceTempView("observed_" + view);
    }
    return true;
  }

  private static Dataset<Row> observed(Dataset<Row> rows, String name) {
    return rows.observe(name, functions.expr("count(1)"));
  }

  /** Deals all shapes in turn. Only a table that is partitioned by parent prunes a recursion. */
  private QueryShape nextShape(TableKind table, int position, Random random) {
    if (table == TableKind.ICEBERG_BUCKETED && position == 1) {
      return QueryShape.RECURSIVE;
    }
    if (shapes.isEmpty()) {
      List<QueryShape> all = new ArrayList<>(List.of(QueryShape.values()));
      Collections.shuffle(all, random);
      shapes.addAll(all);
    }
    return shapes.pop();
  }

  /** Draws one edge value, a few values, more than a list takes, or one that no row has. */
  private static List<Integer> someKeys(KeyKind key, List<Integer> stored, Random random) {
    IntStream ordinary = IntStream.range(key.edges(), key.size());
    IntStream numbers =
        switch (random.nextInt(8)) {
          case 0, 1, 2 -> random.ints(1, 0, key.edges());
          case 3 -> random.ints(3, 0, key.edges());
          case 4 -> random.ints(12, 0, key.size());
          case 5, 6 -> IntStream.concat(ordinary, random.ints(1, 0, key.edges()));
          default -> ordinary.filter(i -> !stored.contains(i)).limit(1);
        };
    return numbers.boxed().toList();
  }

  private void compare(
      SparkSession spark, String tables, QueryShape shape, String sql, Random random) {
    Map<String, String> settings =
        new TreeMap<>(
            Map.of(
                AutoQuery.BROADCAST_BYTES,
                pick(random, "-1", "-1", "10m"),
                "spark.sql.ansi.enabled",
                pick(random, "true", "false"),
                "spark.sql.codegen.wholeStage",
                pick(random, "true", "true", "true", "false")));
    settings.forEach(spark.conf()::set);
    boolean hinted = random.nextInt(6) == 0;
    Fault fault =
        spark.sparkContext().isLocal()
            ? (random.nextInt(5) == 0 ? Fault.FAILED_TASK : Fault.NONE)
            : Fault.KILLED_EXECUTOR;
    double moment = random.nextDouble(0.4, 1);
    Answer expected;
    try {
      spark.conf().set(AutoQuery.AUTO, false);
      expected = answer(spark, shape, sql, false);
    } catch (Exception refusal) {
      countRefusal(refusal);
      return;
    }
    compared++;
    String found;
    try {
      spark.conf().set(AutoQuery.AUTO, !hinted);
      if (fault == Fault.KILLED_EXECUTOR) {
        killAt(spark, (int) (moment * answer(spark, shape, sql, hinted).work().tasks.get()));
      }
      spark
          .sparkContext()
          .setLocalProperty(TaskFaults.FAIL, fault == Fault.FAILED_TASK ? "" : null);
      Answer actual = answer(spark, shape, sql, hinted);
      bypassed += actual.bypassed() ? 1 : 0;
      if (actual.filtered()) {
        filtered.merge(actual.work().failedTasks.get() > 0 ? fault : Fault.NONE, 1, Integer::sum);
      }
      if (actual.rows().equals(expected.rows())) {
        return;
      }
      List<String> lost = new ArrayList<>(expected.rows());
      actual.rows().forEach(lost::remove);
      found =
          "%s rows for %s, without %s"
              .formatted(
                  actual.rows().size(), expected.rows().size(), lost.stream().limit(3).toList());
    } catch (Exception | AssertionError failure) {
      found = ExceptionUtils.getRootCauseMessage(failure);
    } finally {
      spark.sparkContext().setLocalProperty(TaskFaults.FAIL, null);
      spark.sparkContext().setLocalProperty(TaskFaults.COUNTDOWN, null);
    }
    differences.add(
        "%s, %s: %s%n  %s%n  %s, hinted %s, fault %s"
            .formatted(tables, shape, found, sql, settings, hinted, fault));
    System.out.println(differences.get(differences.size() - 1));
  }

  private void countRefusal(Exception refusal) {
    refused.merge(String.valueOf(refusal.getMessage()).split("[]:\n]")[0] + "]", 1, Integer::sum);
  }

  private void killAt(SparkSession spark, int task) throws IOException {
    Path countdown = Files.createTempDirectory(folder, "countdown");
    for (int i = 0; i <= task; i++) {
      Files.createFile(countdown.resolve("" + i));
    }
    spark.sparkContext().setLocalProperty(TaskFaults.COUNTDOWN, countdown.toString());
  }

  /** Returns a query's rows, followed by its observed metrics. */
  private static Answer answer(SparkSession spark, QueryShape shape, String sql, boolean hinted) {
    Dataset<Row> query = hinted ? spark.sql(sql).hint("bloomfold") : spark.sql(sql);
    if (shape == QueryShape.CACHED_RESULT) {
      query.cache();
    }
    Dataset<Row> shown =
        asText(shape == QueryShape.OBSERVED_RESULT ? observed(query, "result") : query);
    List<String> rows = new ArrayList<>();
    try {
      TestSpark.Work work =
          TestSpark.Work.of(spark, () -> rows.addAll(AutoQuery.sorted(shown.collectAsList())));
      rows.add(shown.queryExecution().observedMetrics().toString());
      return new Answer(rows, AutoQuery.usedAFilter(shown), AutoQuery.bypassed(shown), work);
    } finally {
      if (shape == QueryShape.CACHED_RESULT) {
        query.unpersist();
      }
    }
  }

  /** Java's dates and strings cannot hold every value. Of collated keys, any spelling may stay. */
  private static Dataset<Row> asText(Dataset<Row> rows) {
    return rows.selectExpr(
        Stream.of(rows.schema().fields())
            .map(
                field ->
                    (field.dataType().sql().contains("LCASE") ? "lower(`%s`)" : "hex(string(`%s`))")
                        .formatted(field.name()))
            .toArray(String[]::new));
  }

  int usedAFilter() {
    return filtered.values().stream().mapToInt(count -> count).sum();
  }

  @Override
  public String toString() {
    return "%s queries compared, %s with a filter (by fault: %s; %s around a join), %s differences; stock Spark refused %s"
        .formatted(compared, usedAFilter(), filtered, bypassed, differences.size(), refused);
  }
}
