package io.bloomfold.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "import", description = "Make a filter file from the JSON that export prints.")
final class ImportCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(
      arity = "0..1",
      paramLabel = "JSON",
      description = "A JSON file (default: standard input).")
  private Path file = Path.of(FilterFile.STANDARD);

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILTER",
      required = true,
      description = "The filter file to write or replace, or - for standard output.")
  private Path output = Path.of("");

  ImportCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    boolean piped = FilterFile.isStandard(file);
    try (InputStream in = piped ? console.in() : Files.newInputStream(file)) {
      FilterFile.replace(
          output, console, () -> FilterJson.read(in, piped ? "standard input" : file.toString()));
    }
    return ExitCode.OK;
  }
}
