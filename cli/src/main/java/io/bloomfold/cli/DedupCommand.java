package io.bloomfold.cli;

import io.bloomfold.hadoop.internal.files.StagedOutput;
import io.bloomfold.spark.internal.tables.PartFiles;
import io.bloomfold.spark.internal.tables.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "dedup",
    description = "Write each distinct row of the input once. Exact; runs on Spark.")
final class DedupCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(
      paramLabel = "INPUT",
      arity = "1..*",
      description = "Files, directories or globs. Files ending in .gz or .bz2 are unpacked.")
  private List<String> inputs = new ArrayList<>();

  @Mixin private OutputOptions output = new OutputOptions();
  @Mixin private SparkOptions options = new SparkOptions();

  DedupCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    Summary summary = new Summary();
    Table table = options.table(inputs);
    try (StagedOutput staged = output.open(table)) {
      try (SparkSession spark = options.start(console)) {
        Table.configure(spark, table);
        Dataset<Row> rows = table.columns(spark);
        io.bloomfold.spark.internal.dedup.Distinct<Row> distinct =
            io.bloomfold.spark.internal.dedup.Distinct.ofRepeatable(rows, List.of(rows.columns()));
        long out = new PartFiles(staged, table).writeColumns(distinct.rows());
        summary
            .put("rows in", distinct.keyedRows())
            .put("rows out", out)
            .put("duplicates", distinct.keyedRows() - out);
        summary.share("skipped the shuffle", distinct.skippedRows(), distinct.keyedRows());
      }
      output.finish(staged, console);
    }
    summary.print(console);
    return ExitCode.OK;
  }
}
