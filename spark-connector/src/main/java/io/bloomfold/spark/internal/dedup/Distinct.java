package io.bloomfold.spark.internal.dedup;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.when;

import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.guard.Limits;
import io.bloomfold.spark.internal.guard.Repeatable;
import io.bloomfold.spark.internal.guard.Snapshot;
import io.bloomfold.spark.internal.probe.MightContain;
import io.bloomfold.spark.internal.probe.Probe;
import io.bloomfold.spark.internal.shim.Plans;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An exact dedup in two passes. The first finds the hashes that repeat. In the second, rows that
 * their filter rejects are certainly unique and skip the shuffle; the rest are compared exactly.
 *
 * @param rows the result, not yet computed
 * @param keyedRows the input's rows that have a key
 * @param keylessRows its other rows
 * @param probes counts the second pass's probes, and sums its hits, as the result is computed
 * @param dropped counts the rows that the exact dedup has dropped, for {@link #ofTable}
 */
public record Distinct<T>(
    Dataset<T> rows,
    long keyedRows,
    long keylessRows,
    LongAccumulator probes,
    LongSupplier dropped) {
  private static final Logger LOG = LoggerFactory.getLogger("io.bloomfold.spark.Dedup");

  /** Spark generates no code for a wider scan, so reading it three times cannot pay. */
  static final int MOST_KEY_COLUMNS = 100;

  /** A dataset's rows that are certainly unique, if any are known, and the others. */
  record Halves<T>(@Nullable Dataset<T> unique, Dataset<T> suspects) {}

  /** Plans the dedup of any dataset: with a filter where that is safe, and plainly elsewhere. */
  public static <T> Dataset<T> of(Dataset<T> dataset, List<String> columns) {
    // Made first, so that a wrong column gets Spark's own error before any job runs.
    Dataset<T> plain = dropDuplicates(dataset, columns);
    Repeatable repeatable = new Repeatable(dataset);
    String obstacle = repeatable.whyNotReread();
    if (obstacle != null) {
      logPlain("the input " + obstacle);
    } else if (new RowKey(dataset, columns).isEmpty()) {
      logPlain("none of the key columns can be hashed safely");
    } else if (columns.size() > MOST_KEY_COLUMNS) {
      logPlain("the key has over " + MOST_KEY_COLUMNS + " columns");
    } else if (!Limits.canBroadcast(dataset.sparkSession().sparkContext())) {
      logPlain(Limits.UNREGISTERED);
    } else {
      Snapshot snapshot = new Snapshot(dataset.sparkSession());
      Dataset<T> held = snapshot.of(dataset);
      Column unchanged = snapshot.unchanged();
      return ofRepeatable(repeatable.pin(held), columns).where(unchanged);
    }
    return plain;
  }

  /** Runs the first pass over a dataset that gives the same rows whenever it is read. */
  static <T> Dataset<T> ofRepeatable(Dataset<T> dataset, List<String> columns) {
    return plan(dataset, columns, null, false).rows();
  }

  /**
   * Does the same for a caller that reports the counts, and writes every column.
   *
   * @param keyless true for rows that are all to be kept
   */
  public static <T> Distinct<T> ofTable(Dataset<T> table, List<String> columns, Column keyless) {
    return plan(table, columns, keyless, true);
  }

  /**
   * Runs the first pass, and plans the second.
   *
   * @param keyless null if a null key is like any other
   * @param whole whether every row is counted and every column read; else the first pass may stop
   *     early
   */
  private static <T> Distinct<T> plan(
      Dataset<T> dataset, List<String> columns, @Nullable Column keyless, boolean whole) {
    SparkContext context = dataset.sparkSession().sparkContext();
    RowKey key = new RowKey(dataset, columns);
    Column hash = keyless == null ? key.hash() : when(not(keyless), key.hash());
    LongAccumulator nulls = context.longAccumulator();
    Repeats repeats =
        Plans.withSqlSettings(
            dataset.sparkSession(), () -> Repeats.find(Values.of(dataset, hash, nulls), whole));
    LongAccumulator probes = context.longAccumulator("bloomfold: rows that may repeat");
    Halves<T> halves;
    if (!repeats.pays()) {
      LOG.info(
          "Shuffling every row: too many repeat, or the partitions are too small, for a filter to pay");
      halves =
          keyless == null
              ? new Halves<>(null, dataset)
              : new Halves<>(dataset.where(keyless), dataset.where(not(keyless)));
    } else if (repeats.filter() == null) {
      halves = ShardedRepeats.split(dataset, hash, repeats.prints(), probes);
    } else {
      halves = split(dataset, key, keyless, repeats, probes);
    }

    // A sorted dedup reads every column, even those that a later step would let Spark leave out.
    boolean needsAllColumns = whole || key.columns().size() == dataset.schema().size();
    RowCount before = new RowCount(context);
    RowCount after = new RowCount(context);
    Dataset<T> suspects = whole ? before.of(halves.suspects) : halves.suspects;
    Dataset<T> kept =
        repeats.suspects() >= SortedDedup.LEAST_ROWS && needsAllColumns && key.comparesBytes()
            ? SortedDedup.of(suspects, key, repeats.suspects())
            : dropDuplicates(suspects, columns);
    Dataset<T> checked = whole ? after.of(kept) : kept;
    Dataset<T> result = halves.unique == null ? checked : halves.unique.union(checked);
    return new Distinct<>(
        result, repeats.rows(), nulls.sum(), probes, () -> before.value() - after.value());
  }

  /** Returns the rows that were dropped, once the result has been computed. */
  public long duplicates() {
    return dropped.getAsLong();
  }

  private static <T> Halves<T> split(
      Dataset<T> dataset,
      RowKey key,
      @Nullable Column keyless,
      Repeats repeats,
      LongAccumulator probes) {
    Probe probe =
        Probe.broadcast(dataset.sparkSession().sparkContext(), requireNonNull(repeats.filter()));
    Column fingerprint =
        org.apache.spark.sql.functions.shiftrightunsigned(key.hash(), repeats.prints().shift());
    Function<Probe, Column> suspect =
        handle ->
            keyless == null
                ? MightContain.of(fingerprint, handle)
                : not(keyless).and(MightContain.of(fingerprint, handle));
    return new Halves<>(
        dataset.where(not(suspect.apply(probe.counting(probes, List.of())))),
        dataset.where(suspect.apply(probe)));
  }

  /** Returns the rows that skipped the shuffle, once the result has been computed. */
  public long skippedRows() {
    return probes.count() - probes.sum();
  }

  private static <T> Dataset<T> dropDuplicates(Dataset<T> dataset, List<String> columns) {
    return dataset.dropDuplicates(columns.toArray(String[]::new));
  }

  private static void logPlain(String reason) {
    LOG.info("Running the plain dropDuplicates: {}", reason);
  }
}
