package io.bloomfold.hadoop.internal.options;

import io.bloomfold.OverflowPolicy;
import io.bloomfold.internal.build.FilterSpec;
import io.bloomfold.internal.format.Kind;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options that describe a new filter. */
public final class FilterOptions {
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
      converter = Numbers.Rate.class,
      description = "The false-positive rate (default: 0.01).")
  private @Nullable Double fpp;

  @Option(
      names = "--expected",
      paramLabel = "N",
      converter = Numbers.Count.class,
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
  public void check(CommandLine command) {
    try {
      if (kind == Kind.CONCURRENT) {
        throw new IllegalArgumentException(
            "--kind concurrent is for threads in one JVM; use plain");
      } else if (counterBits != null && kind != Kind.COUNTING) {
        throw new IllegalArgumentException("--counter-bits needs --kind counting");
      } else if (parts != null && kind != Kind.SCALABLE) {
        throw new IllegalArgumentException("--parts needs --kind scalable");
      }
      spec();
    } catch (IllegalArgumentException e) {
      throw new ParameterException(command, e.getMessage());
    }
  }

  /** Tells a listener each option that was given and does nothing, and the reason. */
  public void forEachUnused(BiConsumer<String, String> listener) {
    if (kind == Kind.BITMAP && fpp != null) {
      listener.accept("--fpp", "a bitmap is exact");
    }
    if (kind == Kind.BITMAP && expected != null) {
      listener.accept("--expected", "a bitmap grows with its keys");
    }
  }

  public boolean takesIntegers() {
    return integers || kind == Kind.BITMAP;
  }

  public FilterSpec spec() {
    return new FilterSpec(
        kind,
        expected == null && kind == Kind.SCALABLE ? Long.valueOf(INITIAL_KEYS) : expected,
        fpp == null ? 0.01 : fpp,
        counterBits == null ? 4 : counterBits,
        OverflowPolicy.STICK,
        parts == null ? 1 : parts);
  }
}
