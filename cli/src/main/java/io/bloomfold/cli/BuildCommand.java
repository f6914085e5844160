package io.bloomfold.cli;

import io.bloomfold.BitmapFilter;
import io.bloomfold.BloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.OverflowPolicy;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "build", description = "Build a filter of the input's lines.")
final class BuildCommand implements Callable<Integer> {
  private final Console console;

  /** Where a scalable filter starts. Filters that start alike merge best. */
  private static final long INITIAL_KEYS = 10_000;

  @Spec private @Nullable CommandSpec spec;

  @Parameters(index = "0..*", paramLabel = "INPUT", description = Lines.DESCRIPTION)
  private List<String> inputs = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILTER",
      required = true,
      description = "The filter file to write or replace, or - for standard output.")
  private Path output = Path.of("");

  @Option(
      names = "--kind",
      paramLabel = "KIND",
      description =
          "plain (the default), counting, scalable, or bitmap, which is exact and takes integers.")
  private Kind kind = Kind.PLAIN;

  @Option(
      names = "--fpp",
      paramLabel = "P",
      converter = Arguments.Rate.class,
      description = "The false-positive rate (default: 0.01).")
  private double fpp = 0.01;

  @Option(
      names = "--expected",
      paramLabel = "N",
      converter = Arguments.Count.class,
      description =
          "Distinct keys to make room for (default: those of the input). Give it if you will add or merge later.")
  private @Nullable Long expected;

  @Option(names = "--integers", description = "Read each line as a 64-bit integer.")
  private boolean integers;

  @Option(
      names = "--counter-bits",
      paramLabel = "BITS",
      description = "For a counting filter: 4 (the default), 8 or 16.")
  private @Nullable Integer counterBits;

  @Option(
      names = "--parts",
      paramLabel = "N",
      description = "For a scalable filter: how many such filters may be merged (default: 1).")
  private @Nullable Integer parts;

  BuildCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    requireUsage(kind != Kind.CONCURRENT, "--kind concurrent is for threads in one JVM; use plain");
    requireUsage(
        counterBits == null || kind == Kind.COUNTING, "--counter-bits needs --kind counting");
    requireUsage(parts == null || kind == Kind.SCALABLE, "--parts needs --kind scalable");
    try {
      // The smallest filter shows whether the settings are valid, before any input is read.
      create(expected == null ? 1 : Math.min(1, expected));
    } catch (IllegalArgumentException e) {
      requireUsage(false, String.valueOf(e.getMessage()));
    }
    Lines lines = new Lines(inputs, console);
    FilterFile.replace(output, console, () -> build(lines));
    return ExitCode.OK;
  }

  private Filter build(Lines lines) throws IOException {
    LineKey key = integers || kind == Kind.BITMAP ? LineKey.INTEGER : LineKey.TEXT;
    if (expected != null || kind == Kind.SCALABLE || kind == Kind.BITMAP) {
      Filter filter = create(expected != null ? expected : INITIAL_KEYS);
      key.readAll(lines, values -> Kind.addAll(filter, key, values));
      return filter;
    }
    try (ValueSpool spool = new ValueSpool()) {
      key.readAll(lines, spool::add);
      Filter filter = create(spool.distinctBound());
      spool.replay(values -> Kind.addAll(filter, key, values));
      return filter;
    }
  }

  private Filter create(long keys) {
    return switch (kind) {
      case PLAIN, CONCURRENT -> BloomFilter.create(keys, fpp);
      case COUNTING ->
          CountingBloomFilter.create(
              Shape.of(keys, fpp), counterBits == null ? 4 : counterBits, OverflowPolicy.STICK);
      case SCALABLE ->
          ScalableBloomFilter.builder(keys, fpp).parts(parts == null ? 1 : parts).build();
      case BITMAP -> BitmapFilter.create();
    };
  }

  private void requireUsage(boolean valid, String message) {
    if (!valid) {
      throw new ParameterException(Objects.requireNonNull(spec).commandLine(), message);
    }
  }
}
