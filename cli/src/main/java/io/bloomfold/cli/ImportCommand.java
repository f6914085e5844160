package io.bloomfold.cli;

import java.io.IOException;
import java.io.InputStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "import", description = "Make a filter file from the JSON that export prints.")
final class ImportCommand extends Subcommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "JSON",
      description = "A JSON file (default: standard input).")
  private String file = FilterFile.STANDARD;

  @Mixin private FilterOutput output = new FilterOutput();

  @Override
  void run() throws IOException {
    boolean piped = file.equals(FilterFile.STANDARD);
    try (InputStream in = FilterFile.of(file, console).open()) {
      output.replace(console, () -> FilterJson.read(in, piped ? "standard input" : file));
    }
  }
}
