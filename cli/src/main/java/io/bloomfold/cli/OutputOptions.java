package io.bloomfold.cli;

import io.bloomfold.cli.internal.formats.Format;
import io.bloomfold.cli.internal.tables.InputTable;
import io.bloomfold.hadoop.internal.files.DirectoryOutput;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.Output;
import io.bloomfold.hadoop.internal.files.OutputChecks;
import io.bloomfold.hadoop.internal.files.PrintedOutput;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import picocli.CommandLine.Option;

/** Where a command's rows go: a directory of part files, or standard output. */
final class OutputOptions {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "OUTPUT",
      required = true,
      description = "A directory for part files, or - for standard output.")
  private String output = "";

  @Option(names = "--overwrite", description = "Replace OUTPUT, once the new one is complete.")
  private boolean overwrite;

  OutputOptions() {}

  OutputOptions(String output) {
    this.output = output;
  }

  boolean isStandard() {
    return output.equals(FilterFile.STANDARD);
  }

  boolean isAppendable() {
    return !isStandard() && !overwrite;
  }

  boolean overwrites() {
    return overwrite;
  }

  String name() {
    return output;
  }

  /** Refuses an output that would do harm, or cannot have the first table's format. */
  void check(Console console, InputTable first, InputTable... others) throws IOException {
    if (!isStandard()) {
      Path target = target(first);
      for (InputTable other : others) {
        other.input().requireApartFrom(target, "output");
      }
    } else if (first.format() == Format.PARQUET) {
      throw new IOException("Parquet cannot go to standard output; name a directory");
    } else if (overwrite) {
      console.warnUnused("--overwrite", "the rows go to standard output");
    }
  }

  Output unopened(Console console, InputTable first) throws IOException {
    Configuration conf = first.input().conf();
    return isStandard()
        ? new PrintedOutput(console.out(), conf)
        : new DirectoryOutput(target(first), overwrite, conf);
  }

  Path target(InputTable first) throws IOException {
    return OutputChecks.target(output, first.input());
  }

  boolean isLocal(Configuration conf) throws IOException {
    return isStandard() || Locations.isLocal(Locations.parse(output, conf));
  }

  /** Refuses an output that is in the way, before any input is known. */
  void requireFree(Configuration conf) throws IOException {
    if (!isStandard()) {
      Path target = Locations.parse(output, conf);
      OutputChecks.requireFree(target, overwrite, Locations.fileSystem(target, conf));
    }
  }
}
