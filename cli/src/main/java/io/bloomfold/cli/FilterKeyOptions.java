package io.bloomfold.cli;

import io.bloomfold.KeyType;
import io.bloomfold.cli.internal.tables.InputTable;
import io.bloomfold.cli.internal.tables.TableKeys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How a filter command finds keys: as lines, in this process, or in a table, on Spark. */
final class FilterKeyOptions {
  static final String INPUTS = "Files, directories or globs (default: standard input).";

  @Option(
      names = "--column",
      paramLabel = "NAME",
      split = ",",
      description = "The key's column in Parquet, CSV or JSON Lines. Several make a composite key.")
  private List<String> columns = new ArrayList<>();

  @Mixin private UrlOptions urls = new UrlOptions();
  @Mixin private TableOptions options = new TableOptions();
  @Mixin private SparkStarter master = new SparkStarter();

  /** Does something with a table's keys, while Spark runs. */
  interface TableJob<T> {
    T run(TableKeys table) throws IOException;
  }

  boolean areOfATable() {
    return !columns.isEmpty() || options.anyGiven() || master.anyGiven();
  }

  Lines lines(List<String> inputs, Console console) throws IOException {
    Lines lines = new Lines(inputs, urls.rules(), console);
    lines.warnOfTables(console);
    return lines;
  }

  /**
   * Reads a table.
   *
   * @param held the type of the filter's keys, which says how text is read
   * @param integers whether all text is read as integers
   */
  <T> T onSpark(
      List<String> inputs, KeyType held, boolean integers, Console console, TableJob<T> job)
      throws IOException {
    try (PipeCopies copies = new PipeCopies()) {
      List<String> files = master.isAskedFor() ? inputs : copies.of(inputs, console);
      InputTable table = options.table(files, columns, master.hadoopConf(), console);
      try (SparkSession spark = master.start(console)) {
        return job.run(TableKeys.of(spark, table, columns, held, integers, urls.rules()));
      }
    }
  }
}
