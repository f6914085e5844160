package io.bloomfold.cli;

import io.bloomfold.hadoop.internal.files.StagedOutput;
import io.bloomfold.spark.internal.tables.Format;
import io.bloomfold.spark.internal.tables.Table;
import java.io.IOException;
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

  boolean isStandard() {
    return output.equals(FilterFile.STANDARD);
  }

  /** Checks that the output may be written in the first table's format, and prepares it. */
  StagedOutput open(Table first, Table... others) throws IOException {
    if (isStandard()) {
      if (first.format() == Format.PARQUET) {
        throw new IOException("Parquet cannot go to standard output; name a directory");
      }
      return StagedOutput.temporary(first.input().conf());
    }
    Path target = StagedOutput.target(output, first.input());
    for (Table other : others) {
      other.input().requireApartFrom(target);
    }
    return new StagedOutput(target, overwrite, first.input().conf());
  }

  void finish(StagedOutput staged, Console console) throws IOException {
    if (isStandard()) {
      staged.copyTo(console.out());
    } else {
      staged.publish();
    }
  }
}
