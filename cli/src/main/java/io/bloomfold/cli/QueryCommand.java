package io.bloomfold.cli;

import io.bloomfold.Filter;
import io.bloomfold.internal.lines.LineKey;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "query", description = "Print the lines that may be in a filter.")
final class QueryCommand extends Subcommand {
  @Mixin private FilterAndLines given = new FilterAndLines();

  @Option(names = "--absent", description = "Print the lines that are certainly not in it instead.")
  private boolean absent;

  @Override
  void run() throws IOException {
    Lines lines = given.lines(console);
    Filter filter = FilterFile.of(given.file(), console).view();
    LineKey key = given.key(filter);
    // A filter keeps hashes and integers in one space, so one call serves both.
    Lines.Choice present =
        line -> filter.mightContain(key.value(line)) || key.mightBeHeldWithMark(line, filter);
    lines.print(line -> present.picks(line) != absent, console);
  }
}
