package io.bloomfold.cli;

import io.bloomfold.hadoop.internal.options.Numbers;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "uniq",
    description = {
      "Print each line the first time it occurs, in order, as a stream.",
      "Approximate: it never prints a line twice, but drops a new line at the rate P. For an exact result use dedup."
    })
final class UniqCommand extends Subcommand {
  @Parameters(index = "0..*", paramLabel = "INPUT", description = Lines.DESCRIPTION)
  private List<String> inputs = List.of(FilterFile.STANDARD);

  @Option(
      names = "--fpp",
      paramLabel = "P",
      converter = Numbers.Rate.class,
      description = "The share of new lines that may be dropped (default: 1e-6).")
  private double fpp = 1e-6;

  @Override
  void run() throws IOException {
    Lines lines = new Lines(inputs, null, console);
    try (FirstLines firsts = new FirstLines(fpp, lines.knownBytes(), console.out())) {
      lines.forEach(firsts::add, firsts);
    }
  }
}
