package io.bloomfold.cli;

import io.bloomfold.Filter;
import io.bloomfold.internal.lines.LineKey;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "add", description = "Add lines to a filter, and replace its file atomically.")
final class AddCommand extends Subcommand {
  @Mixin private FilterAndLines given = new FilterAndLines();

  @Override
  void run() throws IOException {
    Lines lines = given.lines(console);
    FilterFile.replace(
        given.file(),
        console,
        () -> {
          Filter filter = FilterFile.of(given.file(), console).load();
          LineKey key = given.key(filter);
          lines.forEachChunk(key, values -> key.addAll(filter, values));
          return filter;
        });
  }
}
