package io.bloomfold.cli;

import static java.util.Objects.requireNonNull;

import io.bloomfold.Filter;
import io.bloomfold.spark.internal.tables.Table;
import io.bloomfold.spark.internal.tables.TableKeys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "build",
    description = "Build a filter of the input's lines, or, on Spark, of a table's column.")
final class BuildCommand implements Callable<Integer> {
  private final Console console;

  @Spec private @Nullable CommandSpec spec;

  @Parameters(index = "0..*", paramLabel = "INPUT", description = Lines.DESCRIPTION)
  private List<String> inputs = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILTER",
      required = true,
      description = FilterFile.OUTPUT_DESCRIPTION)
  private String output = "";

  @Option(
      names = "--column",
      paramLabel = "NAME",
      split = ",",
      description = "The key's column in Parquet, CSV or JSON Lines. Several make a composite key.")
  private List<String> columns = new ArrayList<>();

  @Mixin private FilterOptions filter = new FilterOptions();
  @Mixin private SparkOptions options = new SparkOptions();

  BuildCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    filter.check(requireNonNull(spec).commandLine());
    if (columns.isEmpty() && !options.anyGiven()) {
      Lines lines = new Lines(inputs, console);
      FilterFile.replace(output, console, () -> filter.build(lines));
    } else {
      Table table = options.table(inputs);
      FilterFile.replace(output, console, () -> buildOnSpark(table));
    }
    return ExitCode.OK;
  }

  private Filter buildOnSpark(Table table) throws IOException {
    try (SparkSession spark = options.start(console)) {
      return filter.build(TableKeys.of(spark, table, columns, filter.takesIntegers()));
    }
  }
}
