package io.bloomfold.cli;

import io.bloomfold.BitmapFilter;
import io.bloomfold.BloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.OverflowPolicy;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.internal.Kind;
import io.bloomfold.spark.SparkFilters;
import io.bloomfold.spark.SparkKeys;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options that describe a new filter, and the two ways to build it: here, or on Spark. */
final class FilterOptions {
  /** Where a scalable filter starts. Filters that start alike merge best. */
  private static final long INITIAL_KEYS = 10_000;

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

  @Option(names = "--integers", description = "Read each key as a 64-bit integer.")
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

  /** Refuses settings that do not go together, before any input is read. */
  void check(CommandLine command) {
    try {
      if (kind == Kind.CONCURRENT) {
        throw new IllegalArgumentException(
            "--kind concurrent is for threads in one JVM; use plain");
      } else if (counterBits != null && kind != Kind.COUNTING) {
        throw new IllegalArgumentException("--counter-bits needs --kind counting");
      } else if (parts != null && kind != Kind.SCALABLE) {
        throw new IllegalArgumentException("--parts needs --kind scalable");
      }
      create(expected == null ? 1 : Math.min(1, expected));
    } catch (IllegalArgumentException e) {
      throw new ParameterException(command, e.getMessage());
    }
  }

  boolean takesIntegers() {
    return integers || kind == Kind.BITMAP;
  }

  Filter build(Lines lines) throws IOException {
    LineKey key = takesIntegers() ? LineKey.INTEGER : LineKey.TEXT;
    if (expected != null || kind == Kind.SCALABLE || kind == Kind.BITMAP) {
      Filter filter = create(expected != null ? expected : INITIAL_KEYS);
      key.readAll(lines, values -> key.addAll(filter, values));
      return filter;
    }
    try (ValueSpool spool = new ValueSpool()) {
      key.readAll(lines, spool::add);
      Filter filter = create(spool.distinctBound());
      spool.replay(values -> key.addAll(filter, values));
      return filter;
    }
  }

  Filter build(SparkKeys keys) {
    return switch (kind) {
      case PLAIN, CONCURRENT ->
          expected == null
              ? SparkFilters.bloom(keys, fpp)
              : SparkFilters.bloom(keys, Shape.of(expected, fpp));
      case COUNTING ->
          expected == null
              ? SparkFilters.counting(keys, fpp, width(), OverflowPolicy.STICK)
              : SparkFilters.counting(keys, Shape.of(expected, fpp), width(), OverflowPolicy.STICK);
      case SCALABLE ->
          SparkFilters.scalable(keys, scalable(expected != null ? expected : INITIAL_KEYS));
      case BITMAP -> SparkFilters.bitmap(keys);
    };
  }

  private Filter create(long keys) {
    return switch (kind) {
      case PLAIN, CONCURRENT -> BloomFilter.create(keys, fpp);
      case COUNTING ->
          CountingBloomFilter.create(Shape.of(keys, fpp), width(), OverflowPolicy.STICK);
      case SCALABLE -> scalable(keys).build();
      case BITMAP -> BitmapFilter.create();
    };
  }

  private int width() {
    return counterBits == null ? 4 : counterBits;
  }

  private ScalableBloomFilter.Builder scalable(long keys) {
    return ScalableBloomFilter.builder(keys, fpp).parts(parts == null ? 1 : parts);
  }
}
