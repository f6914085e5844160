package io.bloomfold.cli;

import io.bloomfold.cli.internal.tables.Format;
import io.bloomfold.cli.internal.tables.Table;
import io.bloomfold.hadoop.internal.files.StagedOutput;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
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

  /**
   * Returns where the output really goes, or null for standard output. It has the first table's
   * format.
   */
  @Nullable Path target(Table first, Table... others) throws IOException {
    if (isStandard()) {
      if (first.format() == Format.PARQUET) {
        throw new IOException("Parquet cannot go to standard output; name a directory");
      }
      return null;
    }
    Path target = StagedOutput.target(output, first.input());
    for (Table other : others) {
      other.input().requireApartFrom(target, "output");
    }
    return target;
  }

  /** Checks that the output may be written, and prepares it. */
  StagedOutput open(Table first, Table... others) throws IOException {
    Path target = target(first, others);
    Configuration conf = first.input().conf();
    return target == null
        ? StagedOutput.temporary(conf)
        : new StagedOutput(target, overwrite, conf);
  }

  void finish(StagedOutput staged, Console console) throws IOException {
    if (isStandard()) {
      if (overwrite) {
        console.warnUnused("--overwrite", "the rows go to standard output");
      }
      staged.copyTo(console.out());
    } else {
      staged.publish();
    }
  }
}
