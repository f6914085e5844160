package io.bloomfold.spark;

import static java.util.Objects.requireNonNull;

import io.bloomfold.hadoop.internal.files.DirectoryOutput;
import io.bloomfold.hadoop.internal.files.Disk;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.Output;
import io.bloomfold.hadoop.internal.files.PrintedOutput;
import io.bloomfold.hadoop.internal.state.AppendTarget;
import io.bloomfold.hadoop.internal.state.DirectoryTable;
import io.bloomfold.hadoop.internal.state.KeyRules;
import io.bloomfold.hadoop.internal.state.Maintenance;
import io.bloomfold.hadoop.internal.state.RunOptions;
import io.bloomfold.hadoop.internal.state.StateMode;
import io.bloomfold.hadoop.internal.state.StateRun;
import io.bloomfold.hadoop.internal.state.model.Retention;
import io.bloomfold.hadoop.internal.state.model.Run;
import io.bloomfold.hadoop.internal.state.model.Settings;
import io.bloomfold.hadoop.internal.state.store.DirectoryStore;
import io.bloomfold.hadoop.internal.state.store.RunArchives;
import io.bloomfold.internal.sizing.Require;
import io.bloomfold.spark.internal.shim.Shim;
import io.bloomfold.spark.internal.state.CatalogTable;
import io.bloomfold.spark.internal.state.SparkBatch;
import io.bloomfold.spark.internal.state.SparkEngine;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A directory, on any Hadoop file system, that remembers keys so that each is output once: ever, or
 * within a retention. It needs no size and no maintenance, and no JVM holds all of it.
 *
 * <p>After any failure the same call can simply be made again. Of two changes at once, one fails
 * and leaves nothing. The first run fixes the mode, the key type and the URL rules, and later runs
 * must have the same.
 *
 * <p>A key is one or more columns, or nested fields such as {@code metadata.url}, of integers,
 * strings or binary values; with none named, all columns. A batch's new rows are the first row of
 * each key that the state lacks, and every row whose key is null or empty. A batch is read twice,
 * and is checkpointed first unless it is a plain scan.
 */
public final class DedupState {
  private static final RunOptions USUAL =
      new RunOptions(null, null, false, null, LoggerFactory.getLogger(DedupState.class)::warn);

  private final SparkSession spark;
  private final String directory;
  private final KeyRules rules;
  private final boolean replace;
  private final RunOptions options;

  /** Writes a run's rows. */
  public interface Writer {
    /**
     * Writes all of the rows into a directory that does not exist yet, as in {@code
     * rows.write().parquet(directory)}. Its files are then moved to the output. Whatever is written
     * elsewhere, such as to a table, is outside the commit, and may be written twice.
     */
    void write(Dataset<Row> rows, String directory) throws IOException;

    /** Sees the run's counts once its rows are written, and may refuse to commit it by throwing. */
    default void check(DedupRun run) throws IOException {}
  }

  /** A table to which new rows are appended, each exactly once. */
  public static final class Target {
    private final String name;
    private final @Nullable Writer writer;

    private Target(String name, @Nullable Writer writer) {
      this.name = requireNonNull(name);
      this.writer = writer;
    }

    /**
     * Returns an Iceberg or Delta table that exists, by its name in a catalog. A Delta table that
     * has only a path is named {@code delta.`/the/path`}.
     */
    public static Target table(String name) {
      return new Target(name, null);
    }

    /** Returns a directory of Parquet files, which is created if need be. */
    public static Target parquet(String directory, String... partitionColumns) {
      String[] columns = partitionColumns.clone();
      return files(directory, (rows, draft) -> rows.write().partitionBy(columns).parquet(draft));
    }

    /** Returns a directory that takes the files of a writer, with their subdirectories. */
    public static Target files(String directory, Writer writer) {
      return new Target(directory, requireNonNull(writer));
    }
  }

  private DedupState(
      SparkSession spark, String directory, KeyRules rules, boolean replace, RunOptions options) {
    this.spark = spark;
    this.directory = directory;
    this.rules = rules;
    this.replace = replace;
    this.options = options;
  }

  /** Returns a state that keeps the keys themselves, and so never drops a new one. */
  public static DedupState exact(SparkSession spark, String directory) {
    return of(spark, directory, new StateMode.Exact());
  }

  /**
   * Returns a state that keeps only hashes, and drops a new key with at most the chance {@code
   * fpp}.
   *
   * @throws IllegalArgumentException unless that is between 0 and 1
   */
  public static DedupState approximate(SparkSession spark, String directory, double fpp) {
    return of(spark, directory, new StateMode.Approximate(OptionalDouble.of(Require.rate(fpp))));
  }

  /** Returns an approximate state with the rate that it has already, or else 1e-6. */
  public static DedupState approximate(SparkSession spark, String directory) {
    return of(spark, directory, new StateMode.Approximate(OptionalDouble.empty()));
  }

  /** Compares URLs by their normal form. Rows are still output as they came. */
  public DedupState withUrlRules(UrlRules urlRules) {
    return new DedupState(
        spark, directory, new KeyRules(rules.mode(), urlRules.name()), replace, options);
  }

  /** Lets a run replace an output that has no subdirectory, unless it is that of a run here. */
  public DedupState replacingOutput() {
    return new DedupState(spark, directory, rules, true, options);
  }

  /** Gives warnings, such as that the retention has changed, to a listener and not to the log. */
  public DedupState withWarnings(Consumer<String> listener) {
    return with(options.withWarnings(requireNonNull(listener)));
  }

  /**
   * Lets a key count as new again once this long has passed since it was output. The state keeps
   * the retention until a run gives another; {@code ChronoUnit.FOREVER.getDuration()} ends it.
   *
   * @throws IllegalArgumentException if it is under a millisecond
   */
  public DedupState withRetention(Duration retention) {
    return with(options.with(Retention.of(retention, false)));
  }

  /** Does the same, but counts a key's age from the last batch that had it. */
  public DedupState withRetentionSinceLastSeen(Duration retention) {
    return with(options.with(Retention.of(retention, true)));
  }

  /**
   * Takes the time from a clock, such as a fixed one for a backfill. A run never sets a state's
   * time back, so an earlier time counts as the latest that it has had. A call with a time more
   * than a day ahead of this machine's throws {@link IllegalArgumentException}.
   */
  public DedupState withClock(Clock clock) {
    return with(options.with(requireNonNull(clock)));
  }

  /** Lets the clock be more than a day ahead of this machine's. Keys expire as of its time. */
  public DedupState allowingFutureTime() {
    return with(options.allowingFuture());
  }

  /**
   * Names the batch of the next run. Repeating an id gives that run's rows again and changes
   * nothing, until the run expires. An id that comes again with other keys is refused.
   */
  public DedupState withBatchId(String id) {
    if (id.isEmpty()) {
      throw new IllegalArgumentException("a batch id must not be empty");
    }
    return with(options.withBatchId(id));
  }

  /**
   * Publishes the new rows as a directory, and records their keys: both, or neither. If this fails
   * once they are recorded, the next run publishes the rows. If the same batch was already
   * published there, this returns that run and does nothing.
   *
   * @param output a directory that does not exist, unless {@link #replacingOutput} was called
   * @throws IOException if the output exists, the state is damaged or has other settings, or
   *     another run came first
   */
  public DedupRun writeNewRows(Dataset<Row> batch, String output, Writer writer, String... columns)
      throws IOException {
    Configuration conf = conf();
    return publish(
        batch,
        new DirectoryOutput(Locations.real(Locations.parse(output, conf)), replace, conf),
        writer,
        columns);
  }

  /**
   * Does what {@link #writeNewRows} does, but copies the writer's files to a stream, in the order
   * of their names. The writer must create its directory. The keys are recorded once all is
   * flushed, so a run that fails before then prints its rows again when it is repeated. A batch
   * that was printed before, and has no id, prints nothing.
   */
  public DedupRun printNewRows(
      Dataset<Row> batch, OutputStream out, Writer writer, String... columns) throws IOException {
    return publish(batch, new PrintedOutput(out, conf()), writer, columns);
  }

  /**
   * Records the new rows' keys, and appends the rows to a table exactly once. If this fails between
   * the two, the next run finishes it. Only where an Iceberg or Delta table lacks the rows does the
   * state refuse other batches until this one has been run again. A batch with the same keys and
   * the same rows without a key as an earlier one is a repeat of that, unless it has an id of its
   * own.
   */
  public DedupRun appendNewRows(Dataset<Row> batch, Target table, String... columns)
      throws IOException {
    return append(batch, table, keys -> options.batchId(), columns);
  }

  /**
   * Returns a function for Structured Streaming's {@code foreachBatch}, which appends each batch's
   * new rows to a table. After a restart from the checkpoint, each key is still output once.
   */
  public VoidFunction2<Dataset<Row>, Long> foreachBatch(Target table, String... columns) {
    String[] key = columns.clone();
    return (batch, number) -> appendOfStream(batch, number, table, key);
  }

  /**
   * Records the new rows' keys under a batch id, and returns the rows for any sink. Should writing
   * them fail, call this again with the same id: only that gives them again.
   */
  public Dataset<Row> recordNewRows(Dataset<Row> batch, String batchId, String... columns)
      throws IOException {
    DedupState named = withBatchId(batchId);
    try (SparkBatch rows = batchOf(batch, columns, SparkBatch.Use.RETURNED)) {
      named.runOf(rows).record("");
      return rows.chosen();
    }
  }

  /** Returns the rows that are new now, and records nothing. */
  public Dataset<Row> newRows(Dataset<Row> batch, String... columns) throws IOException {
    try (SparkBatch rows = batchOf(batch, columns, SparkBatch.Use.RETURNED)) {
      runOf(rows).ask();
      return rows.chosen();
    }
  }

  /** Records the keys of a history as one run, which reads them once and outputs nothing. */
  public DedupRun seed(Dataset<Row> history, String... columns) throws IOException {
    try (SparkBatch rows = batchOf(history, columns, SparkBatch.Use.KEYS_ONLY)) {
      return describe(runOf(rows).record(""));
    }
  }

  /**
   * Lets some keys count as new again, and returns how many of them the state had. They leave its
   * files at the next {@link #compact}.
   *
   * @throws IOException if the state is approximate
   */
  public long forgetKeys(Dataset<Row> keys, String... columns) throws IOException {
    try (SparkBatch rows = batchOf(keys, columns, SparkBatch.Use.KEYS_ONLY)) {
      return runOf(rows).forgetKeys();
    }
  }

  /** Returns the runs that have neither expired nor been forgotten, oldest first. */
  public List<DedupRun> runs() throws IOException {
    DirectoryStore store = open();
    Optional<DirectoryStore.Version> now = store.current();
    return now.isEmpty()
        ? List.of()
        : new RunArchives(store.files())
            .all(now.get().state()).stream().map(run -> new DedupRun(run, true)).toList();
  }

  /** Returns the size of the state's files. */
  public long sizeInBytes() throws IOException {
    return open().current().map(now -> now.state().bytes()).orElse(0L);
  }

  /**
   * Lets the keys that one run output count as new again. Its output is left alone.
   *
   * @throws IOException if there is no such run, or the state is approximate
   */
  public void forget(int run) throws IOException {
    maintenance().forget(run);
  }

  /**
   * Rewrites the state without what has expired or was forgotten. Runs do this bit by bit anyway.
   */
  public void compact() throws IOException {
    maintenance().compact();
  }

  /**
   * Sets the state's time back to the clock's, and with it the time of each run that is later. Keys
   * that have expired stay so; {@link #seed} them again.
   */
  public void rewind() throws IOException {
    maintenance().rewind();
  }

  /**
   * Replaces damaged filters with ones made from the keys.
   *
   * @throws IOException if the state is approximate, or its keys are damaged too
   */
  public void rebuild() throws IOException {
    maintenance().rebuild();
  }

  /** A new checkpoint counts its batches from 0 again, so the id has the batch's keys too. */
  DedupRun appendOfStream(Dataset<Row> batch, long number, Target table, String[] columns)
      throws IOException {
    return append(
        batch,
        table,
        keys -> "stream batch %s of %s to %s".formatted(number, keys, table.name),
        columns);
  }

  private static DedupState of(SparkSession spark, String directory, StateMode mode) {
    return new DedupState(spark, directory, new KeyRules(mode, Settings.NO_RULES), false, USUAL);
  }

  private DedupState with(RunOptions other) {
    return new DedupState(spark, directory, rules, replace, other);
  }

  private DedupRun publish(Dataset<Row> batch, Output output, Writer writer, String[] columns)
      throws IOException {
    try (SparkBatch rows = batchOf(batch, columns, SparkBatch.Use.WRITTEN)) {
      return describe(runOf(rows).publish(output, run -> write(rows, run, writer, output.draft())));
    }
  }

  private DedupRun append(
      Dataset<Row> batch, Target target, Function<String, @Nullable String> idOf, String[] columns)
      throws IOException {
    Writer writer = target.writer;
    try (SparkBatch rows = batchOf(batch, columns, SparkBatch.Use.WRITTEN)) {
      StateRun run = runOf(rows);
      Configuration conf = run.store().files().conf();
      AppendTarget table =
          writer == null
              ? CatalogTable.of(batch.sparkSession(), target.name, run.store().name(), rows::chosen)
              : new DirectoryTable(
                  Locations.real(Locations.parse(target.name, conf)),
                  conf,
                  (decided, draft) -> write(rows, decided, writer, draft));
      return describe(run.append(table, idOf));
    }
  }

  private void write(SparkBatch rows, Run run, Writer writer, Path draft) throws IOException {
    writer.write(rows.chosen(), draft.toString());
    if (run.counts().rowsOut() > 0
        && !Disk.hasEntries(Locations.fileSystem(draft, conf()), draft)) {
      options
          .warnings()
          .accept(
              "the writer put no file in its directory, so %s will hold no rows. What it wrote elsewhere is outside the commit: after a failure, a rerun writes it again"
                  .formatted(run.output()));
    }
    writer.check(new DedupRun(run, false));
  }

  private SparkBatch batchOf(Dataset<Row> rows, String[] columns, SparkBatch.Use use) {
    return new SparkBatch(rows, columns, rules, use, new SparkEngine(spark.sparkContext()));
  }

  private StateRun runOf(SparkBatch batch) throws IOException {
    return new StateRun(open(), batch.engine(), batch, options);
  }

  private static DedupRun describe(StateRun.Result result) {
    return new DedupRun(result.run(), result.finishedEarlier());
  }

  private Maintenance maintenance() throws IOException {
    return new Maintenance(open(), new SparkEngine(spark.sparkContext()), options);
  }

  private DirectoryStore open() throws IOException {
    return DirectoryStore.at(directory, conf());
  }

  private Configuration conf() {
    return Shim.engine(spark).sessionState().newHadoopConf();
  }
}
