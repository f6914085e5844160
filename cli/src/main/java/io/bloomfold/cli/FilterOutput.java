package io.bloomfold.cli;

import java.io.IOException;
import picocli.CommandLine.Option;

/** Where a command's new filter goes. */
final class FilterOutput {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILTER",
      required = true,
      description = "The file or URI to write or replace, or - for standard output.")
  private String name = "";

  void replace(Console console, FilterFile.Maker maker) throws IOException {
    FilterFile.replace(name, console, maker);
  }
}
