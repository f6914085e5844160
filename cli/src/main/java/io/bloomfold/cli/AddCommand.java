package io.bloomfold.cli;

import io.bloomfold.Filter;
import io.bloomfold.internal.lines.LineKey;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(name = "add", description = "Add lines to a filter, and replace its file atomically.")
final class AddCommand implements Callable<Integer> {
  private final Console console;

  @Mixin private FilterAndLines given = new FilterAndLines();

  AddCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    Lines lines = given.lines(console);
    FilterFile.replace(
        given.file(),
        console,
        () -> {
          Filter filter = FilterFile.of(given.file(), console).load();
          LineKey key = given.key(filter);
          lines.forEachChunk(key, values -> key.addAll(filter, values));
          return filter;
        });
    return ExitCode.OK;
  }
}
