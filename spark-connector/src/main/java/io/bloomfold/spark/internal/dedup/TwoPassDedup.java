package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.build.Values;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * An exact dedup, anti join, or both. The first pass reads the keys, and only those that may match
 * another are shuffled and compared. The second reads the rows, and leaves out the ones that lost.
 *
 * @param rows have the same partitions whenever they are read
 * @param ordered whether they also come in the same order, so that a position names a row
 * @param cheapKeys whether reading the keys again costs less than keeping them on disk
 */
public record TwoPassDedup(
    JavaRDD<InternalRow> rows,
    RowLayout layout,
    boolean ordered,
    boolean cheapKeys,
    Progress progress) {
  /** A comparing task is fastest while its rows fit the processor's cache. */
  private static final long BEST_TASK_BYTES = 16 << 20;

  /** Tasks grow to this size where so many would make the shuffle's blocks too small. */
  private static final long MOST_TASK_BYTES = 128 << 20;

  private static final int MANY_TASKS = 128;

  /** Fewer rows than this are not worth a task. */
  private static final long LEAST_TASK_ROWS = 50_000;

  /** This share of the rows covers false positives, and the error of a distinct count. */
  private static final double SPARE_SHARE = 0.05;

  /**
   * The rows that stay, and what the first pass counted.
   *
   * @param release frees what the rows are read from; they can still be computed afterwards
   */
  public record KeptRows(
      JavaRDD<InternalRow> rows, long rowsIn, long rowsWithoutHash, Runnable release) {}

  /**
   * Runs everything but the second pass.
   *
   * @param keyRows a cheaper way to read the same rows, without their other columns
   * @param history key rows to which every equal key loses; they are read once
   * @param mayGiveUp whether to return nothing where Spark's hash aggregate would be faster
   */
  public Optional<KeptRows> run(
      Optional<JavaRDD<InternalRow>> keyRows,
      Optional<JavaRDD<InternalRow>> history,
      boolean mayGiveUp) {
    JavaRDD<InternalRow> narrow =
        inOneOrder(keyRows.orElseGet(() -> layout.keyRows(rows)), layout.ofKeys());
    try (KeyPass pass = new KeyPass(narrow, cheapKeys, mayGiveUp)) {
      return pass.run()
          .map(
              seen ->
                  seen.rows() == 0
                      ? new KeptRows(rows, 0, 0, () -> {})
                      : decide(pass, seen, history));
    }
  }

  private JavaRDD<InternalRow> inOneOrder(JavaRDD<InternalRow> some, RowLayout fields) {
    return ordered ? some : RowSorter.inOneOrder(some, fields);
  }

  private KeptRows decide(KeyPass pass, KeySummary seen, Optional<JavaRDD<InternalRow>> history) {
    Optional<JavaRDD<byte[]>> candidates =
        history.map(
            known -> Suspects.candidates(known, KeyPage.hashes(pass.indexes()), seen.stats()));
    JavaRDD<long[]> named;
    try {
      named = compare(pass, seen, candidates);
    } finally {
      candidates.ifPresent(pages -> pages.unpersist(false));
    }
    long unhashed = seen.rows() - seen.stats().count();
    // Pages that hold all of every row spare the input its second read.
    boolean whole = !layout.hasOtherColumns() && unhashed == 0;
    JavaRDD<InternalRow> again =
        whole ? KeyPage.rows(pass.pages(), layout) : inOneOrder(rows, layout);
    RowPass second = new RowPass(again, Checksum::termOfRow, seen.checksums(), progress);
    return new KeptRows(
        second.run(named, comparesAll(seen), true),
        seen.rows(),
        unhashed,
        whole ? pass.handOver() : () -> {});
  }

  /** Where most keys repeat, every row is a suspect, and fewer rows stay than lose. */
  private boolean comparesAll(KeySummary seen) {
    return layout.dropsRepeats() && seen.mostlyRepeats() && seen.stats().count() == seen.rows();
  }

  /** Returns the positions that are named. The candidates' partitions follow the batch's. */
  private JavaRDD<long[]> compare(
      KeyPass pass, KeySummary seen, Optional<JavaRDD<byte[]>> candidates) {
    RowLayout keys = layout.ofKeys();
    long known = candidates.map(KeyPage::hashes).map(Values::count).orElse(0L);
    long hashed = seen.stats().count();
    JavaRDD<byte[]> pages = candidates.map(pass.pages()::union).orElse(pass.pages());
    JavaRDD<byte[]> indexes = candidates.map(pass.indexes()::union).orElse(pass.indexes());
    JavaRDD<InternalRow> suspects =
        comparesAll(seen)
            ? KeyPage.rows(pages, keys)
            : Suspects.in(
                pages, keys, KeyPage.hashes(indexes), hashed + known, rows.getNumPartitions());
    return new Comparison(keys, tasks(seen, known), comparesAll(seen), progress)
        .named(suspects, rows.getNumPartitions());
  }

  /** Returns how many tasks compare the suspects. */
  private int tasks(KeySummary seen, long candidates) {
    long hashed = seen.stats().count();
    double repeats = layout.dropsRepeats() ? (double) (hashed - seen.stats().distinctBound()) : 0;
    // A key of the history makes a suspect of every row that has it.
    double matches = (double) candidates * hashed / Math.max(1, seen.stats().distinctBound());
    long suspects =
        candidates + (long) Math.min((double) hashed, SPARE_SHARE * hashed + 2 * repeats + matches);
    long few = Math.min(rows.context().defaultParallelism(), suspects / LEAST_TASK_ROWS + 1);
    long bytes = suspects * (seen.bytes() / seen.rows());
    long sized = Math.max(bytes / MOST_TASK_BYTES, Math.min(MANY_TASKS, bytes / BEST_TASK_BYTES));
    return Math.toIntExact(Math.max(few, sized));
  }
}
