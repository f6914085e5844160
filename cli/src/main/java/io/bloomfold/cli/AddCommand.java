package io.bloomfold.cli;

import io.bloomfold.Filter;
import io.bloomfold.internal.lines.LineKey;
import io.bloomfold.spark.SparkFilters;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "add",
    description = "Add lines, or a table's column, to a filter, and replace its file atomically.")
final class AddCommand extends Subcommand {
  @Mixin private FilterAndKeys given = new FilterAndKeys();

  @Override
  void run() throws IOException {
    FilterFile.replace(
        given.file(), console, () -> add(FilterFile.of(given.file(), console).load()));
  }

  private Filter add(Filter filter) throws IOException {
    if (given.isTable()) {
      return given.onSpark(filter, console, table -> SparkFilters.addAll(filter, table.keys()));
    }
    LineKey key = given.key(filter);
    given.lines(console).forEachChunk(key, values -> key.addAll(filter, values));
    return filter;
  }
}
