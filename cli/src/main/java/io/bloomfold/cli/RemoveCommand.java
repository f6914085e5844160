package io.bloomfold.cli;

import io.bloomfold.CountingBloomFilter;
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
    name = "remove",
    description = {
      "Remove lines from a counting filter, and replace its file atomically.",
      "Remove only lines that were added: removing a false positive can erase other keys."
    })
final class RemoveCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(index = "0", paramLabel = "FILTER", description = "A filter file.")
  private Path file = Path.of("");

  @Parameters(index = "1..*", paramLabel = "INPUT", description = Lines.DESCRIPTION)
  private List<String> inputs = new ArrayList<>();

  @Option(names = "--integers", description = LineKey.INTEGERS_OPTION)
  private boolean integers;

  private long removed;
  private long absent;

  RemoveCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    Lines lines = new Lines(inputs, console);
    FilterFile.replace(
        file,
        console,
        () -> {
          Filter loaded = Filter.load(file);
          if (!(loaded instanceof CountingBloomFilter filter)) {
            throw new IOException(
                file
                    + " is a "
                    + Kind.of(loaded)
                    + " filter; only one built with --kind counting can remove keys");
          }
          // A filter keeps hashes and integers in one space, so one call serves both.
          long count =
              LineKey.of(filter, integers)
                  .readAll(lines, values -> removed += filter.removeAll(values));
          absent = count - removed;
          return filter;
        });
    console.err().println("removed " + removed + " keys; " + absent + " were certainly absent");
    return ExitCode.OK;
  }
}
