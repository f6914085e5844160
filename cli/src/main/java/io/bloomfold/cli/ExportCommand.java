package io.bloomfold.cli;

import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "export", description = "Print a filter as JSON.")
final class ExportCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "FILTER", description = FilterFile.DESCRIPTION)
  private String file = "";

  @Override
  void run() throws IOException {
    FilterJson.write(FilterFile.of(file, console).view(), console.out());
  }
}
