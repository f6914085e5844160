package io.bloomfold.cli;

import io.bloomfold.Filter;
import io.bloomfold.internal.Health;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "inspect", description = "Verify a filter, and show its size, count and rates.")
final class InspectCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "FILTER", description = FilterFile.DESCRIPTION)
  private String file = "";

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  @Override
  void run() throws IOException {
    Filter filter = FilterFile.of(file, console).view();
    Inspection.of(filter).print(json, console);
    Health.warnings(filter).forEach(console::warn);
  }
}
