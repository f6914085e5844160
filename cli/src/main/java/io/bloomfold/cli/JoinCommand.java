package io.bloomfold.cli;

import io.bloomfold.cli.internal.tables.InputTable;
import io.bloomfold.cli.internal.tables.PartFiles;
import io.bloomfold.cli.internal.tables.TableJoin;
import io.bloomfold.hadoop.internal.files.Output;
import io.bloomfold.spark.BloomJoin;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "join",
    description = "Join two tables by columns that both have. Exact; runs on Spark.")
final class JoinCommand extends Subcommand {
  @Parameters(
      index = "0",
      paramLabel = "LEFT",
      description = "A Parquet, CSV or JSON Lines file, directory or glob. OUTPUT has its format.")
  private String left = "";

  @Parameters(index = "1", paramLabel = "RIGHT", description = "Another, in any of those formats.")
  private String right = "";

  @Option(
      names = "--on",
      paramLabel = "COLUMN",
      split = ",",
      required = true,
      description = "The key.")
  private List<String> on = new ArrayList<>();

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      converter = Arguments.JoinType.class,
      description = "inner (the default), left, right, semi, anti or full.")
  private String type = "inner";

  @Mixin private OutputOptions output = new OutputOptions();
  @Mixin private TableOptions options = new TableOptions();
  @Mixin private SparkStarter master = new SparkStarter();

  @Override
  void run() throws IOException {
    Summary summary = new Summary();
    List<InputTable> sides = options.tables(left, right, on, master.hadoopConf(), console);
    InputTable first = sides.get(0);
    InputTable second = sides.get(1);
    output.check(console, first, second);
    try (Output written = output.unopened(console, first).open()) {
      try (SparkSession spark = master.start(console)) {
        TableJoin planned = TableJoin.plan(spark, first, second, on, type);
        summary.put(
            "rows out",
            PartFiles.write(
                planned.rows(), planned.schema(), written.draft(), output.isStandard(), first));
        BloomJoin join = planned.join();
        summary.put("decision", join.decision());
        if (join.filteredSide().isPresent()) {
          summary.put("rows probed", join.rowsProbed()).put("rows passed", join.rowsPassed());
        }
      }
      written.publish();
    }
    summary.print(console);
  }
}
