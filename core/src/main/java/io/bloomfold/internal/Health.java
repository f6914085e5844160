package io.bloomfold.internal;

import io.bloomfold.BloomFilter;
import io.bloomfold.ConcurrentBloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Says where a filter no longer does what it promised. Each check reads the whole filter. */
public final class Health {
  /**
   * By chance alone, a small filter that is just full can pass its promised rate by this factor.
   */
  private static final double TOLERANCE = 1.1;

  private Health() {}

  /** Returns a filter whose keys can be removed, or refuses it. */
  public static CountingBloomFilter requireCounting(Filter filter) {
    if (filter instanceof CountingBloomFilter counting) {
      return counting;
    }
    throw new IllegalArgumentException(
        "only a counting filter can remove keys, and this is a %s one; build one of the kind counting"
            .formatted(Access.get().kindOf(filter)));
  }

  /** Returns the shape of a filter whose size is fixed. */
  public static Optional<Shape> shape(Filter filter) {
    return switch (Access.get().kindOf(filter)) {
      case PLAIN -> Optional.of(((BloomFilter) filter).shape());
      case COUNTING -> Optional.of(((CountingBloomFilter) filter).shape());
      case CONCURRENT -> Optional.of(((ConcurrentBloomFilter) filter).shape());
      case SCALABLE, BITMAP -> Optional.empty();
    };
  }

  public static double promisedRate(Filter filter) {
    return filter instanceof ScalableBloomFilter scalable
        ? scalable.fpp()
        : shape(filter).map(Shape::fpp).orElse(0.0);
  }

  public static List<String> warnings(Filter filter) {
    return Stream.concat(overfill(filter).stream(), overflow(filter).stream()).toList();
  }

  /** Returns a warning if the filter's rate is above its promise. */
  public static Optional<String> overfill(Filter filter) {
    return causeOfOverfill(filter)
        .map(
            cause ->
                "the filter is overfilled, and its false-positive rate is %s, not %s: %s"
                    .formatted(format(filter.expectedFpp()), format(promisedRate(filter)), cause));
  }

  /** Rounds to three digits. */
  public static String format(double number) {
    BigDecimal rounded = new BigDecimal(number, new MathContext(3)).stripTrailingZeros();
    return number >= 1 ? rounded.toPlainString() : rounded.toString();
  }

  private static Optional<String> causeOfOverfill(Filter filter) {
    if (filter instanceof ScalableBloomFilter scalable && filter.expectedFpp() > scalable.fpp()) {
      return Optional.of("it was merged beyond its budget of parts");
    }
    return shape(filter)
        .filter(shape -> filter.approximateCount() > shape.expectedKeys())
        .filter(shape -> filter.expectedFpp() > TOLERANCE * shape.fpp())
        .map(
            shape ->
                "it was sized for "
                    + shape.expectedKeys()
                    + " keys; build a larger or a scalable one");
  }

  private static Optional<String> overflow(Filter filter) {
    long stuck = filter instanceof CountingBloomFilter counting ? counting.stuckCounters() : 0;
    return stuck == 0
        ? Optional.empty()
        : Optional.of(
            stuck
                + " counters have overflowed, so some removed keys may still be found; build with more counter bits");
  }
}
