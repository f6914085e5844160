package io.bloomfold.spark;

import static java.util.Objects.requireNonNull;

import io.bloomfold.hadoop.internal.files.DirectoryOutput;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.Output;
import io.bloomfold.hadoop.internal.files.PrintedOutput;
import io.bloomfold.hadoop.internal.state.DirectoryStore;
import io.bloomfold.hadoop.internal.state.State;
import io.bloomfold.hadoop.internal.state.StateStore;
import io.bloomfold.hadoop.internal.state.Transaction;
import io.bloomfold.internal.sizing.Require;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Shim;
import io.bloomfold.spark.internal.state.Mode;
import io.bloomfold.spark.internal.state.Rebuild;
import io.bloomfold.spark.internal.state.StateRun;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A directory, on any Hadoop file system, that remembers keys so that each is output once, ever. It
 * needs no size, and no JVM holds all of it.
 *
 * <p>A run publishes its output and records its keys together or not at all, so after any failure
 * the same call can simply be made again. Of two changes at once, one fails and leaves nothing. The
 * first run fixes the mode, the key type and the URL rules, and later runs must have the same.
 */
public final class DedupState {
  private static final Consumer<String> LOG = LoggerFactory.getLogger(DedupState.class)::warn;

  private final SparkSession spark;
  private final String directory;
  private final Mode mode;
  private final @Nullable UrlRules rules;
  private final boolean replace;
  private final Consumer<String> warnings;

  /** Writes a run's rows. */
  public interface Writer {
    /**
     * Writes all of the rows into a directory that does not exist yet, as in {@code
     * rows.write().parquet(directory)}. That directory is then renamed to the output. Whatever is
     * written elsewhere, such as to a table, is outside the commit, and may be written twice.
     */
    void write(Dataset<Row> rows, String directory) throws IOException;

    /** Sees the run's counts once its rows are written, and may refuse to commit it by throwing. */
    default void check(DedupRun run) throws IOException {}
  }

  private DedupState(
      SparkSession spark,
      String directory,
      Mode mode,
      @Nullable UrlRules rules,
      boolean replace,
      Consumer<String> warnings) {
    this.spark = spark;
    this.directory = directory;
    this.mode = mode;
    this.rules = rules;
    this.replace = replace;
    this.warnings = warnings;
  }

  /** Returns a state that keeps the keys as well as a filter, and so never drops a new one. */
  public static DedupState exact(SparkSession spark, String directory) {
    return new DedupState(spark, directory, new Mode.Exact(), null, false, LOG);
  }

  /**
   * Returns a state that keeps only a filter, and drops a new key with at most the chance {@code
   * fpp}.
   *
   * @throws IllegalArgumentException unless that is between 0 and 1
   */
  public static DedupState approximate(SparkSession spark, String directory, double fpp) {
    Mode mode = new Mode.Approximate(OptionalDouble.of(Require.rate(fpp)));
    return new DedupState(spark, directory, mode, null, false, LOG);
  }

  /** Returns an approximate state with the rate that it has already, or else 1e-6. */
  public static DedupState approximate(SparkSession spark, String directory) {
    Mode mode = new Mode.Approximate(OptionalDouble.empty());
    return new DedupState(spark, directory, mode, null, false, LOG);
  }

  /** Compares URLs by their normal form. Rows are still output as they came. */
  public DedupState withUrlRules(UrlRules rules) {
    return new DedupState(spark, directory, mode, requireNonNull(rules), replace, warnings);
  }

  /** Lets a run replace an output that has no subdirectory, unless it is that of a run here. */
  public DedupState replacingOutput() {
    return new DedupState(spark, directory, mode, rules, true, warnings);
  }

  /** Gives warnings, such as that a state has URL rules v1, to a listener and not to the log. */
  public DedupState withWarnings(Consumer<String> listener) {
    return new DedupState(spark, directory, mode, rules, replace, requireNonNull(listener));
  }

  /**
   * Publishes one row for each key that no earlier run has seen, and every row whose key is null or
   * empty. If the same batch was already published there, this returns that run and does nothing.
   *
   * <p>A key is one or more columns of integers, strings or binary values; with none named, all.
   * The batch is read twice, and is checkpointed first unless it is a plain scan of files.
   *
   * @param output a directory that does not exist, unless {@link #replacingOutput} was called
   * @throws IOException if the output exists, the state is damaged or has other settings, or
   *     another run came first
   */
  public DedupRun writeNewRows(Dataset<Row> batch, String output, Writer writer, String... columns)
      throws IOException {
    Path target = Locations.real(Locations.parse(output, conf()));
    return run(batch, new DirectoryOutput(target, replace, conf()), writer, columns);
  }

  /**
   * Does what {@link #writeNewRows} does, but copies the writer's files to a stream, in the order
   * of their names. The writer must create its directory. The keys are recorded once all is
   * flushed, so a run that fails before then prints its rows again when it is repeated.
   */
  public DedupRun printNewRows(
      Dataset<Row> batch, OutputStream out, Writer writer, String... columns) throws IOException {
    return run(batch, new PrintedOutput(out, conf()), writer, columns);
  }

  /** Returns the runs that have not been forgotten, oldest first. */
  public List<DedupRun> runs() throws IOException {
    return open().current().stream()
        .flatMap(now -> now.state().runs().stream())
        .map(run -> new DedupRun(run, true))
        .toList();
  }

  /** Returns the size of the stored filter and keys. */
  public long sizeInBytes() throws IOException {
    return open().current().map(now -> State.bytes(now.state().files())).orElse(0L);
  }

  /**
   * Lets the keys that one run output count as new again. Its output is left alone.
   *
   * @throws IOException if there is no such run, or the state is approximate
   */
  public void forget(int run) throws IOException {
    Transaction.forget(open(), run);
  }

  /** Merges the runs' key files and the filter's stages, and frees what forgotten runs took. */
  public void compact() throws IOException {
    Rebuild.compact(spark.sparkContext(), open());
  }

  /**
   * Replaces a damaged filter with one made from the keys.
   *
   * @throws IOException if the state is approximate, or its keys are damaged too
   */
  public void rebuild() throws IOException {
    Rebuild.filter(spark.sparkContext(), open());
  }

  private DedupRun run(Dataset<Row> batch, Output output, Writer writer, String[] columns)
      throws IOException {
    List<Attribute> key =
        columns.length == 0
            ? Plans.columns(batch)
            : Stream.of(columns).map(name -> Plans.column(batch, name)).toList();
    StateRun.Sink sink =
        (rows, run) -> {
          writer.write(rows, output.draft().toString());
          if (run.counts().newRows() + run.counts().keyless() > 0 && !output.hasFiles()) {
            warnings.accept(
                "the writer put no file in its directory, so %s will hold no rows. What it wrote elsewhere is outside the commit: after a failure, a rerun writes it again"
                    .formatted(output.name()));
          }
          writer.check(new DedupRun(run, false));
        };
    StateRun.Result result =
        new StateRun(open(), mode, rules == null ? null : rules.normalizer(), output, warnings)
            .execute(batch, key, sink);
    return new DedupRun(result.run(), result.finishedEarlier());
  }

  private StateStore open() throws IOException {
    return DirectoryStore.at(directory, conf());
  }

  private Configuration conf() {
    return Shim.engine(spark).sessionState().newHadoopConf();
  }
}
