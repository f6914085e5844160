package io.bloomfold.cli;

import io.bloomfold.Filter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "merge",
    description =
        "Merge filters of one kind. Plain and counting ones need the same --expected and --fpp.")
final class MergeCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(paramLabel = "FILTER", arity = "1..*", description = "Filter files.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILTER",
      required = true,
      description = "The filter file to write or replace, or - for standard output.")
  private Path output = Path.of("");

  @Option(
      names = "--accept-higher-rate",
      description = "Merge scalable filters even if that breaks their rate.")
  private boolean acceptHigherRate;

  MergeCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    FilterFile.replace(output, console, this::merge);
    return ExitCode.OK;
  }

  private Filter merge() throws IOException {
    Filter merged = FilterFile.load(files.get(0), console);
    for (Path file : files.subList(1, files.size())) {
      try {
        Kind.merge(merged, FilterFile.view(file, console), acceptHigherRate);
      } catch (IllegalArgumentException | IllegalStateException e) {
        throw new IOException(file + ": " + e.getMessage(), e);
      }
    }
    return merged;
  }
}
