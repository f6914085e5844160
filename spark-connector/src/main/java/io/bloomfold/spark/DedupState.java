package io.bloomfold.spark;

import static java.util.Objects.requireNonNull;

import io.bloomfold.Shape;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.StagedOutput;
import io.bloomfold.spark.internal.history.Rebuild;
import io.bloomfold.spark.internal.history.StateRun;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Shim;
import io.bloomfold.spark.internal.state.State;
import io.bloomfold.spark.internal.state.StateDirectory;
import io.bloomfold.spark.internal.state.Transaction;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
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
  private final SparkSession spark;
  private final String directory;
  private final @Nullable Double fpp;
  private final @Nullable UrlRules rules;

  /** Writes a run's rows. */
  public interface Writer {
    /**
     * Writes all of the rows into a directory that does not exist yet, as in {@code
     * rows.write().parquet(directory)}. That directory is then renamed to the output. Whatever is
     * written elsewhere, such as to a table, is outside the commit, and may be written twice.
     */
    void write(Dataset<Row> rows, String directory) throws IOException;
  }

  private DedupState(
      SparkSession spark, String directory, @Nullable Double fpp, @Nullable UrlRules rules) {
    this.spark = spark;
    this.directory = directory;
    this.fpp = fpp;
    this.rules = rules;
  }

  /** Returns a state that keeps the keys as well as a filter, and so never drops a new one. */
  public static DedupState exact(SparkSession spark, String directory) {
    return new DedupState(spark, directory, null, null);
  }

  /**
   * Returns a state that keeps only a filter, and drops a new key with at most the chance {@code
   * fpp}.
   *
   * @throws IllegalArgumentException unless that is between 0 and 1
   */
  public static DedupState approximate(SparkSession spark, String directory, double fpp) {
    return new DedupState(spark, directory, Shape.of(0, fpp).fpp(), null);
  }

  /** Compares URLs by their normal form. Rows are still output as they came. */
  public DedupState withUrlRules(UrlRules rules) {
    return new DedupState(spark, directory, fpp, requireNonNull(rules));
  }

  /**
   * Publishes one row for each key that no earlier run has seen, and every row whose key is null or
   * empty. If the same batch was already published there, this returns that run and does nothing.
   *
   * <p>A key is one or more columns of integers, strings or binary values; with none named, all.
   * The batch is read twice, and is checkpointed first unless it is a plain scan of files.
   *
   * @param output a directory that does not exist
   * @throws IOException if the output exists, the state is damaged or has other settings, or
   *     another run came first
   */
  public DedupRun writeNewRows(Dataset<Row> batch, String output, Writer writer, String... columns)
      throws IOException {
    List<Attribute> key =
        columns.length == 0
            ? Plans.columns(batch)
            : Stream.of(columns).map(name -> Plans.column(batch, name)).toList();
    StateRun run = new StateRun(open(), fpp, rules == null ? null : rules.normalizer());
    Path target = Locations.real(Locations.parse(output, conf()));
    List<String> names = key.stream().map(Attribute::name).toList();
    return new DedupRun(run.run(batch, key, names, new Directory(target, conf(), writer)).run());
  }

  /** Returns the runs that have not been forgotten, oldest first. */
  public List<DedupRun> runs() throws IOException {
    State state = Transaction.peek(open());
    return state == null ? List.of() : state.runs().stream().map(DedupRun::new).toList();
  }

  /** Returns the size of the stored filter and keys. */
  public long sizeInBytes() throws IOException {
    State state = Transaction.peek(open());
    return state == null ? 0 : State.bytes(state.filterParts()) + State.bytes(state.keyParts());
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

  private StateDirectory open() throws IOException {
    return new StateDirectory(directory, conf());
  }

  private Configuration conf() {
    return Shim.engine(spark).sessionState().newHadoopConf();
  }

  private record Directory(Path target, Configuration conf, Writer writer)
      implements StateRun.Output {
    @Override
    public StagedOutput open() throws IOException {
      StagedOutput.clearInterrupted(target, conf);
      if (Locations.fileSystem(target, conf).exists(target)) {
        throw new IOException(
            "the output " + Locations.display(target) + " exists; name a new directory");
      }
      return new StagedOutput(target, false, conf);
    }

    @Override
    public void write(Dataset<Row> rows, StagedOutput staged) throws IOException {
      staged.fileSystem().delete(staged.draft(), true);
      writer.write(rows, staged.draft().toString());
      FileSystem system = staged.fileSystem();
      if ((!system.exists(staged.draft()) || system.listStatus(staged.draft()).length == 0)
          && !rows.isEmpty()) {
        LoggerFactory.getLogger(DedupState.class)
            .warn(
                "the writer put no file in its directory, so {} will hold no rows. What it wrote"
                    + " elsewhere is outside the commit: after a failure, a rerun writes it again",
                Locations.display(target));
      }
    }

    @Override
    public void publish(StagedOutput staged) throws IOException {
      staged.publish();
    }
  }
}
