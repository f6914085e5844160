package io.bloomfold.cli;

import io.bloomfold.cli.internal.tables.Format;
import io.bloomfold.cli.internal.tables.Table;
import io.bloomfold.hadoop.internal.files.InputFiles;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that reads tables on Spark. */
final class SparkOptions {
  @Mixin private MasterOption master = new MasterOption();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "lines, csv, tsv, jsonl or parquet (default: by the files' extension).")
  private @Nullable Format format;

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      converter = Arguments.Delimiter.class,
      description = "What separates CSV fields: one character, or \"tab\".")
  private @Nullable Character delimiter;

  boolean anyGiven() {
    return master.isGiven() || format != null || delimiter != null;
  }

  /** Finds a table's files, without starting Spark. */
  Table table(List<String> arguments) throws IOException {
    if (arguments.isEmpty() || arguments.contains(FilterFile.STANDARD)) {
      throw new IOException("Spark reads its input more than once; save standard input to a file");
    }
    InputFiles input = new InputFiles(arguments, hadoopConf());
    Format found = format != null ? format : Format.of(input);
    Format chosen =
        delimiter != null && format == null && found == Format.LINES ? Format.CSV : found;

    String name = arguments.get(0) + (arguments.size() > 1 ? " ..." : "");
    return new Table(name, input, chosen, delimiter);
  }

  Configuration hadoopConf() {
    return master.starter().hadoopConf();
  }

  SparkSession start(Console console) {
    return master.starter().start(console);
  }
}
