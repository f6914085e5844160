package io.bloomfold.cli;

import io.bloomfold.cli.internal.formats.Format;
import io.bloomfold.cli.internal.tables.InputTable;
import io.bloomfold.cli.internal.tables.KeyedTable;
import io.bloomfold.cli.internal.tables.LocalTable;
import io.bloomfold.cli.internal.tables.SparkTable;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.spark.DedupState;
import io.bloomfold.spark.UrlRules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say how a table is read, and what its key is. */
final class KeyOptions {
  static final String INPUTS =
      "Files, directories or globs of lines, CSV, TSV, JSON Lines or Parquet, compressed or not.";

  @Option(
      names = "--column",
      paramLabel = "NAME",
      split = ",",
      description = "The key (default: the whole row).")
  private List<String> columns = new ArrayList<>();

  @Mixin private UrlOptions urls = new UrlOptions();
  @Mixin private TableOptions options = new TableOptions();

  String[] names() {
    return columns.toArray(String[]::new);
  }

  @Nullable UrlRules rules() {
    return urls.rules();
  }

  /**
   * Finds a table's files and dialect, without starting Spark.
   *
   * @param state the directory of the state that its keys are for, if any
   */
  InputTable table(List<String> inputs, @Nullable String state, Configuration conf, Console console)
      throws IOException {
    InputTable table = options.table(inputs, columns, conf, console);
    if (table.format() == Format.JSONL && columns.isEmpty() && (state != null || rules() != null)) {
      // A state could not tell whole lines from the field that it took the day before.
      throw new IOException(
          "name the key of JSON Lines with --column, or take whole lines with --format lines");
    } else if (state != null && columns.isEmpty() && KeyedTable.lacksHeader(table)) {
      throw new IOException(
          table.name()
              + " is empty, so no header gives the state its key; name the columns with --column");
    } else if (state != null) {
      table.input().requireApartFrom(Locations.real(Locations.parse(state, conf)), "state");
    }
    return table;
  }

  LocalTable local(InputTable table, boolean forState, int cores) throws IOException {
    return new LocalTable(keyed(table, table.scanHere(cores), forState), forState, cores);
  }

  SparkTable onSpark(SparkSession spark, InputTable table, boolean forState) throws IOException {
    return SparkTable.of(spark, keyed(table, table.scanOn(spark), forState), forState);
  }

  private KeyedTable keyed(InputTable table, InputTable.Scanner scanner, boolean forState)
      throws IOException {
    KeyedTable keyed = KeyedTable.of(table, columns, scanner);
    if (rules() != null) {
      keyed.requireUrls(forState);
    }
    return keyed;
  }

  /** Returns a state that compares keys as these options say, and warns on the console. */
  DedupState applyTo(DedupState state, Console console) {
    UrlRules rules = rules();
    return (rules == null ? state : state.withUrlRules(rules)).withWarnings(console::warn);
  }

  void describeOddRows(Summary summary, long keyless, long unparsed) {
    if (keyless > 0 || !columns.isEmpty()) {
      summary.put("kept with no key", keyless);
    }
    if (rules() != null) {
      summary.put("unparsable URLs", unparsed);
    }
  }
}
