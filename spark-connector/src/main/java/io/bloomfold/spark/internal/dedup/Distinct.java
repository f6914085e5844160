package io.bloomfold.spark.internal.dedup;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.shiftrightunsigned;
import static org.apache.spark.sql.functions.when;

import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.input.Repeatability;
import io.bloomfold.spark.internal.input.Snapshot;
import io.bloomfold.spark.internal.probe.MightContain;
import io.bloomfold.spark.internal.probe.Probe;
import io.bloomfold.spark.internal.shim.Plans;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An exact dedup in two passes. The first finds the hashes that repeat. In the second, rows that
 * their filter rejects are certainly unique and skip the shuffle; the rest are compared exactly.
 */
public final class Distinct<T> {
  static final Logger LOG = LoggerFactory.getLogger("io.bloomfold.spark.Dedup");

  /** Spark generates no code for a wider scan, so reading it three times cannot pay. */
  private static final int MOST_KEY_COLUMNS = 100;

  private final Dataset<T> dataset;
  private final List<String> columns;
  private final RowKey key;
  private final Column keyless;

  /**
   * Takes a dataset that gives the same rows whenever it is read.
   *
   * @param keyless true for the rows that are all to be kept
   */
  Distinct(Dataset<T> dataset, List<String> columns, Column keyless) {
    this.dataset = dataset;
    this.columns = columns;
    this.key = new RowKey(dataset, columns);
    this.keyless = keyless;
  }

  /** Plans the dedup of any dataset: with a filter where that is safe, and plainly elsewhere. */
  public static <T> Dataset<T> of(Dataset<T> dataset, List<String> columns) {
    // Made first, so that a wrong column gets Spark's own error before any job runs.
    Dataset<T> plain = dataset.dropDuplicates(columns.toArray(String[]::new));
    String obstacle =
        new RowKey(dataset, columns).isEmpty()
            ? "none of the key columns can be hashed safely"
            : obstacle(dataset, columns);
    if (obstacle != null) {
      LOG.info("Running the plain dropDuplicates: {}", obstacle);
      return plain;
    }
    Snapshot snapshot = new Snapshot(dataset.sparkSession());
    Dataset<T> held = snapshot.of(dataset);
    Column unchanged = snapshot.unchanged();
    return ofHeld(new Repeatability(dataset).pin(held), columns).where(unchanged);
  }

  /** Says why a dataset is not to be read twice, or returns null. */
  static @Nullable String obstacle(Dataset<?> dataset, List<String> columns) {
    String reason = new Repeatability(dataset).whyNotReread();
    if (reason != null) {
      return "the input " + reason;
    } else if (columns.size() > MOST_KEY_COLUMNS) {
      return "the key has over " + MOST_KEY_COLUMNS + " columns";
    }
    return Probe.canBroadcast(dataset.sparkSession().sparkContext()) ? null : Probe.UNREGISTERED;
  }

  /** Runs the first pass over a dataset that gives the same rows whenever it is read. */
  static <T> Dataset<T> ofHeld(Dataset<T> dataset, List<String> columns) {
    SparkSession spark = dataset.sparkSession();
    Distinct<T> distinct = new Distinct<>(dataset, columns, lit(false));
    FirstPass first =
        Plans.withSqlSettings(
            spark, () -> FirstPass.whileItPays(Values.of(dataset, distinct.hash())));
    Halves<T> halves =
        distinct.split(
            first, spark.sparkContext().longAccumulator("bloomfold: rows that may repeat"));
    boolean allColumns = distinct.key.columns().size() == dataset.schema().size();
    return halves.unique().union(distinct.exactly(halves.suspects(), first, allColumns));
  }

  Column hash() {
    return key.hash();
  }

  /** Plans the second pass. */
  Halves<T> split(FirstPass first, LongAccumulator probes) {
    if (first.repeats() instanceof FirstPass.InFilter repeats) {
      Probe probe = Probe.broadcast(dataset.sparkSession().sparkContext(), repeats.filter());
      Column fingerprint = shiftrightunsigned(hash(), first.prints().shift());
      Function<Probe, Column> suspect =
          handle -> not(keyless).and(MightContain.of(fingerprint, handle));
      return new Halves<>(
          dataset.where(not(suspect.apply(probe.counting(probes)))),
          dataset.where(suspect.apply(probe)));
    } else if (first.repeats() == FirstPass.NoFilter.TOO_LARGE) {
      return ShardedRepeats.split(dataset, when(not(keyless), hash()), first.prints(), probes);
    }
    LOG.info(
        "Shuffling every row: too many repeat, or the partitions are too small, for a filter to"
            + " pay");
    return new Halves<>(dataset.where(keyless), dataset.where(not(keyless)));
  }

  /**
   * Keeps one row of each key among the suspects.
   *
   * @param allColumns whether every column is needed anyway, since a sorted dedup prunes none
   */
  Dataset<T> exactly(Dataset<T> suspects, FirstPass first, boolean allColumns) {
    return first.suspects() >= SortedDedup.LEAST_ROWS && allColumns && key.comparesBytes()
        ? SortedDedup.of(suspects, key, first.suspects())
        : suspects.dropDuplicates(columns.toArray(String[]::new));
  }
}
