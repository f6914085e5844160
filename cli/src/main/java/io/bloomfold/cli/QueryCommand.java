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

@Command(name = "query", description = "Print the lines that may be in a filter.")
final class QueryCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(index = "0", paramLabel = "FILTER", description = "A filter file.")
  private Path file = Path.of("");

  @Parameters(index = "1..*", paramLabel = "INPUT", description = Lines.DESCRIPTION)
  private List<String> inputs = new ArrayList<>();

  @Option(names = "--integers", description = LineKey.INTEGERS_OPTION)
  private boolean integers;

  @Option(names = "--absent", description = "Print the lines that are certainly not in it instead.")
  private boolean absent;

  QueryCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    if (FilterFile.isStandard(file) && (inputs.isEmpty() || inputs.contains(FilterFile.STANDARD))) {
      throw new IOException("the filter and the lines cannot both come from standard input");
    }
    Filter filter = FilterFile.view(file, console);
    LineKey key = LineKey.of(filter, integers);
    // A filter keeps hashes and integers in one space, so one call serves both.
    LinePrinter.print(
        new Lines(inputs, console),
        line -> filter.mightContain(key.value(line)) != absent,
        console);
    return ExitCode.OK;
  }
}
