package io.bloomfold.cli;

import io.bloomfold.Filter;
import io.bloomfold.cli.internal.tables.TableKeys;
import io.bloomfold.hadoop.internal.files.Output;
import io.bloomfold.internal.lines.LineKey;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "query",
    description = "Print the lines, or a table's rows, that may be in a filter.")
final class QueryCommand extends Subcommand {
  @Mixin private FilterAndKeys given = new FilterAndKeys();

  @Option(names = "--absent", description = "Print those that are certainly not in it instead.")
  private boolean absent;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "OUTPUT",
      description =
          "A new directory for part files, which Parquet needs (default: standard output).")
  private String directory = FilterFile.STANDARD;

  @Override
  void run() throws IOException {
    Filter filter = FilterFile.of(given.file(), console).view();
    OutputOptions output = new OutputOptions(directory);
    if (given.isTable() || !output.isStandard()) {
      given.onSpark(filter, console, table -> write(table, filter, output));
      return;
    }
    Lines lines = given.lines(console);
    LineKey key = given.key(filter);
    // A filter keeps hashes and integers in one space, so one call serves both.
    Lines.Choice present =
        line ->
            filter.mightContain(lines.value(line, key)) || key.mightBeHeldWithMark(line, filter);
    lines.print(line -> present.picks(line) != absent, console);
  }

  private long write(TableKeys table, Filter filter, OutputOptions output) throws IOException {
    output.check(console, table.files());
    try (Output written = output.unopened(console, table.files()).open()) {
      long rows = table.write(filter, !absent, written.draft(), output.isStandard());
      written.publish();
      return rows;
    }
  }
}
