package io.bloomfold.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(name = "export", description = "Print a filter as JSON.")
final class ExportCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(index = "0", paramLabel = "FILTER", description = FilterFile.DESCRIPTION)
  private String file = "";

  ExportCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    FilterJson.write(FilterFile.of(file, console).view(), console.out());
    return ExitCode.OK;
  }
}
