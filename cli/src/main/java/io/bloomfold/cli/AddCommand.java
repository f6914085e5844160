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

@Command(name = "add", description = "Add lines to a filter, and replace its file atomically.")
final class AddCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(index = "0", paramLabel = "FILTER", description = "A filter file.")
  private Path file = Path.of("");

  @Parameters(index = "1..*", paramLabel = "INPUT", description = Lines.DESCRIPTION)
  private List<String> inputs = new ArrayList<>();

  @Option(names = "--integers", description = LineKey.INTEGERS_OPTION)
  private boolean integers;

  AddCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    Lines lines = new Lines(inputs, console);
    FilterFile.replace(
        file,
        console,
        () -> {
          Filter filter = Filter.load(file);
          LineKey key = LineKey.of(filter, integers);
          key.readAll(lines, values -> Kind.addAll(filter, key, values));
          return filter;
        });
    return ExitCode.OK;
  }
}
