package io.bloomfold.cli;

import io.bloomfold.cli.internal.tables.CatalogRows;
import io.bloomfold.cli.internal.tables.InputTable;
import io.bloomfold.cli.internal.tables.PartFiles;
import io.bloomfold.cli.internal.tables.SparkTable;
import io.bloomfold.hadoop.internal.files.Output;
import io.bloomfold.hadoop.internal.state.keys.Traffic;
import io.bloomfold.hadoop.internal.state.model.Run;
import io.bloomfold.spark.Dedup;
import io.bloomfold.spark.DedupOptions;
import io.bloomfold.spark.DedupResult;
import io.bloomfold.spark.DedupRun;
import io.bloomfold.spark.DedupState;
import io.bloomfold.spark.UrlRules;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Dedup through the connector. */
record DedupOnSpark(
    InputTable table, KeyOptions key, OutputOptions output, SparkStarter master, Console console)
    implements DedupJob {
  @Override
  public Output destination() throws IOException {
    return output.unopened(console, table);
  }

  @Override
  public Distinct distinct(Path draft) throws IOException {
    try (SparkSession spark = master.start(console)) {
      SparkTable keyed = key.onSpark(spark, table, false);
      UrlRules rules = key.rules();
      DedupOptions exact = DedupOptions.defaults().keepingEmptyKeys();
      DedupOptions compared = rules == null ? exact : exact.withUrlRules(rules);
      DedupResult<Row> result = Dedup.plan(keyed.rows(), compared, keyed.keyNames());
      keyed.schema().requireRows(result.rowsIn());
      long out = write(result.rows(), draft, keyed);
      requireBalance(result.rowsIn(), out, result.duplicates());
      return new Distinct(
          result.rowsIn(), out, result.keylessRows(), result.unparsedUrls(), result.skippedRows());
    }
  }

  @Override
  public long ask(String state, StateOptions kept, Path draft) throws IOException {
    try (SparkSession spark = master.start(console)) {
      SparkTable keyed = key.onSpark(spark, table, true);
      DedupState seen = key.applyTo(kept.open(spark, state), console);
      return write(seen.newRows(keyed.rows(), keyed.keyNames()), draft, keyed);
    }
  }

  @Override
  public Recorded newRows(String state, StateOptions kept, Delivery delivery) throws IOException {
    DedupRun run;
    try (SparkSession spark = master.start(console)) {
      run = deliver(spark, key.applyTo(kept.open(spark, state), console), delivery);
    }
    return new Recorded(
        run.id(),
        run.finishedEarlier(),
        new Run.Counts(
            run.rowsIn(),
            run.newRows(),
            run.seenBefore(),
            run.keylessRows(),
            run.unparsedUrls(),
            run.expectedLost()),
        new Traffic(run.storeRequests(), run.bytesRead(), run.bytesWritten()));
  }

  /** Has a state publish the table's new rows in OUTPUT. */
  private DedupRun deliver(SparkSession spark, DedupState seen, Delivery delivery)
      throws IOException {
    String name = output.name();
    if (delivery == Delivery.APPEND_TO_TABLE) {
      Dataset<Row> rows = CatalogRows.of(spark, table, spark.table(name).schema());
      return seen.appendNewRows(rows, DedupState.Target.table(name), key.names());
    }
    SparkTable keyed = key.onSpark(spark, table, true);
    DedupState.Writer writer = writer(keyed);
    String[] names = keyed.keyNames();
    if (delivery == Delivery.APPEND_FILES) {
      return seen.appendNewRows(keyed.rows(), DedupState.Target.files(name, writer), names);
    } else if (output.isStandard()) {
      return seen.printNewRows(keyed.rows(), console.out(), writer, names);
    }
    DedupState state = output.overwrites() ? seen.replacingOutput() : seen;
    return state.writeNewRows(keyed.rows(), name, writer, names);
  }

  private long write(Dataset<Row> rows, Path draft, SparkTable keyed) throws IOException {
    return PartFiles.write(keyed.asStored(rows), keyed.schema(), draft, output.isStandard(), table);
  }

  private static void requireBalance(long in, long out, long dropped) throws IOException {
    if (in != out + dropped) {
      throw new IOException(
          "%s rows were read, but %s written and %s dropped as repeats; the output was discarded"
              .formatted(in, out, dropped));
    }
  }

  /** Returns what writes a run's rows as part files. */
  private DedupState.Writer writer(SparkTable keyed) {
    return new DedupState.Writer() {
      private long written;

      @Override
      public void write(Dataset<Row> rows, String directory) throws IOException {
        written = DedupOnSpark.this.write(rows, new Path(directory), keyed);
      }

      @Override
      public void check(DedupRun run) throws IOException {
        keyed.schema().requireRows(run.rowsIn());
        // The shards count the keys that they drop apart from the tasks that write.
        requireBalance(run.rowsIn(), written, run.duplicates() + run.seenBefore());
      }
    };
  }
}
