package io.bloomfold.cli;

import io.bloomfold.Filter;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.internal.Access;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "merge",
    description =
        "Merge filters of one kind. Plain and counting ones need the same --expected and --fpp.")
final class MergeCommand extends Subcommand {
  @Parameters(paramLabel = "FILTER", arity = "1..*", description = "Filter files.")
  private List<String> files = new ArrayList<>();

  @Mixin private FilterOutput output = new FilterOutput();

  @Option(
      names = "--accept-higher-rate",
      description = "Merge scalable filters even if that breaks their rate.")
  private boolean acceptHigherRate;

  @Override
  void run() throws IOException {
    output.replace(console, this::merge);
  }

  private Filter merge() throws IOException {
    Filter merged = FilterFile.of(files.get(0), console).load();
    if (acceptHigherRate && !(merged instanceof ScalableBloomFilter)) {
      console.warnUnused(
          "--accept-higher-rate",
          "it is for scalable filters, and %s is a %s one"
              .formatted(files.get(0), Access.get().kindOf(merged)));
    } else if (acceptHigherRate && files.size() == 1) {
      console.warnUnused("--accept-higher-rate", "there is only one filter");
    }
    for (String file : files.subList(1, files.size())) {
      try {
        Filter next = FilterFile.of(file, console).view();
        if (acceptHigherRate
            && merged instanceof ScalableBloomFilter into
            && next instanceof ScalableBloomFilter from) {
          into.mergeAcceptingHigherRate(from);
        } else {
          Access.get().merge(merged, next);
        }
      } catch (IllegalArgumentException | IllegalStateException e) {
        throw new IOException(file + ": " + e.getMessage(), e);
      }
    }
    return merged;
  }
}
