package io.bloomfold.cli;

import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.Shape;
import io.bloomfold.cli.internal.tables.TableKeys;
import io.bloomfold.hadoop.internal.options.FilterOptions;
import io.bloomfold.internal.build.FilterSpec;
import io.bloomfold.internal.format.Kind;
import io.bloomfold.internal.lines.LineKey;
import io.bloomfold.spark.SparkFilters;
import io.bloomfold.spark.SparkKeys;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "build",
    description = "Build a filter of the input's lines, or, on Spark, of a table's column.")
final class BuildCommand extends Subcommand {
  @Parameters(index = "0..*", paramLabel = "INPUT", description = FilterKeyOptions.INPUTS)
  private List<String> inputs = List.of(FilterFile.STANDARD);

  @Mixin private FilterOutput output = new FilterOutput();

  @Mixin private FilterKeyOptions keys = new FilterKeyOptions();
  @Mixin private FilterOptions wanted = new FilterOptions();

  @Override
  void run() throws IOException {
    wanted.check(spec.commandLine());
    wanted.forEachUnused(console::warnUnused);
    output.replace(
        console,
        () ->
            keys.areOfATable()
                ? warnIfNotIntegers(
                    keys.onSpark(
                        inputs, KeyType.NONE, wanted.takesIntegers(), console, this::build))
                : build(keys.lines(inputs, console)));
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
    FilterSpec asked = wanted.spec();
    if (asked.expectedKeys() != null || asked.kind() == Kind.BITMAP) {
      Filter sized = asked.create(0);
      lines.forEachChunk(key, values -> key.addAll(sized, values));
      return sized;
    }
    try (ValueSpool spool = new ValueSpool()) {
      lines.forEachChunk(key, spool::add);
      Filter filter = asked.create(spool.distinctBound());
      spool.replay(values -> key.addAll(filter, values));
      return filter;
    }
  }

  private Filter build(TableKeys table) {
    SparkKeys all = table.keys();
    FilterSpec asked = wanted.spec();
    Shape shape = asked.shape();
    return switch (asked.kind()) {
      case SCALABLE -> SparkFilters.scalable(all, asked.scalable(1));
      case BITMAP -> SparkFilters.bitmap(all);
      case COUNTING ->
          shape == null
              ? SparkFilters.counting(all, asked.fpp(), asked.counterBits(), asked.policy())
              : SparkFilters.counting(all, shape, asked.counterBits(), asked.policy());
      case PLAIN, CONCURRENT ->
          shape == null ? SparkFilters.bloom(all, asked.fpp()) : SparkFilters.bloom(all, shape);
    };
  }
}
