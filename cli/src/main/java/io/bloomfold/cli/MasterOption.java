package io.bloomfold.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a command's Spark runs. */
final class MasterOption {
  @Option(
      names = "--master",
      paramLabel = "URL",
      description = "A Spark master (default: embedded).")
  private @Nullable String master;

  private @Nullable SparkStarter starter;

  boolean isGiven() {
    return master != null;
  }

  SparkStarter starter() {
    if (starter == null) {
      starter = new SparkStarter(master);
    }
    return starter;
  }
}
