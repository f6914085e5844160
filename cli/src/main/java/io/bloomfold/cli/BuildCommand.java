package io.bloomfold.cli;

import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.OverflowPolicy;
import io.bloomfold.Shape;
import io.bloomfold.cli.internal.tables.InputTable;
import io.bloomfold.cli.internal.tables.TableKeys;
import io.bloomfold.hadoop.internal.options.FilterOptions;
import io.bloomfold.internal.lines.LineKey;
import io.bloomfold.spark.SparkFilters;
import io.bloomfold.spark.SparkKeys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "build",
    description = "Build a filter of the input's lines, or, on Spark, of a table's column.")
final class BuildCommand extends Subcommand {
  @Parameters(index = "0..*", paramLabel = "INPUT", description = Lines.DESCRIPTION)
  private List<String> inputs = new ArrayList<>();

  @Mixin private FilterOutput output = new FilterOutput();

  @Option(
      names = "--column",
      paramLabel = "NAME",
      split = ",",
      description = "The key's column in Parquet, CSV or JSON Lines. Several make a composite key.")
  private List<String> columns = new ArrayList<>();

  @Mixin private FilterOptions wanted = new FilterOptions();
  @Mixin private TableOptions options = new TableOptions();
  @Mixin private SparkStarter master = new SparkStarter();

  @Override
  void run() throws IOException {
    wanted.check(spec.commandLine());
    wanted.forEachUnused(console::warnUnused);
    if (columns.isEmpty() && !options.anyGiven() && !master.anyGiven()) {
      Lines lines = new Lines(inputs, console);
      lines.warnOfTables(console, "for one column, add --column");
      output.replace(console, () -> build(lines));
    } else {
      InputTable table = options.table(inputs, columns, master.hadoopConf(), console);
      output.replace(console, () -> warnIfNotIntegers(build(table)));
    }
  }

  private Filter warnIfNotIntegers(Filter built) {
    if (wanted.takesIntegers() && built.keyType() == KeyType.BYTES) {
      console.warnUnused(
          "--integers", "it reads text as integers, and the column has another type");
    }
    return built;
  }

  private Filter build(Lines lines) throws IOException {
    LineKey key = wanted.takesIntegers() ? LineKey.INTEGER : LineKey.TEXT;
    if (!wanted.needsCount()) {
      Filter sized = wanted.create(0);
      lines.forEachChunk(key, values -> key.addAll(sized, values));
      return sized;
    }
    try (ValueSpool spool = new ValueSpool()) {
      lines.forEachChunk(key, spool::add);
      Filter filter = wanted.create(spool.distinctBound());
      spool.replay(values -> key.addAll(filter, values));
      return filter;
    }
  }

  private Filter build(InputTable table) throws IOException {
    try (SparkSession spark = master.start(console)) {
      SparkKeys keys = TableKeys.of(spark, table, columns, wanted.takesIntegers());
      Shape shape = wanted.shape();
      return switch (wanted.kind()) {
        case SCALABLE -> SparkFilters.scalable(keys, wanted.scalable());
        case BITMAP -> SparkFilters.bitmap(keys);
        case COUNTING ->
            shape == null
                ? SparkFilters.counting(
                    keys, wanted.fpp(), wanted.counterBits(), OverflowPolicy.STICK)
                : SparkFilters.counting(keys, shape, wanted.counterBits(), OverflowPolicy.STICK);
        case PLAIN, CONCURRENT ->
            shape == null
                ? SparkFilters.bloom(keys, wanted.fpp())
                : SparkFilters.bloom(keys, shape);
      };
    }
  }
}
