package io.bloomfold.internal.build;

import io.bloomfold.BitmapFilter;
import io.bloomfold.BloomFilter;
import io.bloomfold.ConcurrentBloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.OverflowPolicy;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.internal.format.Kind;
import io.bloomfold.internal.sizing.Require;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a user asks of a new filter of any kind.
 *
 * @param expectedKeys null for a filter that fits its keys
 */
public record FilterSpec(
    Kind kind,
    @Nullable Long expectedKeys,
    double fpp,
    int counterBits,
    OverflowPolicy policy,
    int parts)
    implements Serializable {
  /** The options that SQL and Python share. SQL takes the first two by position as well. */
  public static final List<String> OPTIONS =
      List.of(
          "expected_keys", "fpp", "kind", "counter_bits", "on_overflow", "parts", "keys_per_row");

  public FilterSpec {
    if (kind != Kind.BITMAP) {
      Require.rate(fpp);
    }
    Require.counterBits(counterBits);
    Require.positive("the parts", parts);
    if (kind != Kind.COUNTING && (counterBits != 4 || policy != OverflowPolicy.STICK)) {
      throw new IllegalArgumentException("counter_bits and on_overflow need the kind counting");
    } else if (kind != Kind.SCALABLE && parts != 1) {
      throw new IllegalArgumentException("parts needs the kind scalable");
    }
    if (kind == Kind.SCALABLE && expectedKeys != null) {
      Require.positive("the initial keys", expectedKeys);
    }
  }

  /** Reads those of the {@link #OPTIONS} that were given. Each is a number or a word. */
  public static FilterSpec of(Map<String, ?> options) {
    double expected = number(options, "expected_keys", 0);
    if (expected > 0 && expected < 1) {
      throw new IllegalArgumentException(
          "expected_keys is " + expected + ", which looks like a rate; give it as fpp");
    }
    double fpp = number(options, "fpp", 0.01);
    return new FilterSpec(
        word(options, "kind", Kind.values()),
        options.get("expected_keys") == null ? null : Long.valueOf((long) Math.ceil(expected)),
        options.get("keys_per_row") == null
            ? fpp
            : Shape.ratePerKey(fpp, (long) Math.ceil(number(options, "keys_per_row", 1))),
        (int) number(options, "counter_bits", 4),
        word(options, "on_overflow", OverflowPolicy.values()),
        (int) number(options, "parts", 1));
  }

  /** Returns the shape, or null if it depends on the keys. */
  public @Nullable Shape shape() {
    boolean grows = kind == Kind.SCALABLE || kind == Kind.BITMAP;
    return grows || expectedKeys == null ? null : Shape.of(expectedKeys, fpp);
  }

  /** Returns what tasks build before all keys are known, or null if the shape depends on them. */
  public @Nullable Recipe recipe() {
    Shape shape = shape();
    return shape == null
        ? null
        : new Recipe(shape, kind == Kind.COUNTING ? counterBits : 1, policy);
  }

  /** Returns the settings of a scalable filter that starts with room for at least so many keys. */
  public ScalableBloomFilter.Builder scalable(long keys) {
    long initial = Math.max(keys, expectedKeys == null ? 1 : expectedKeys);
    return ScalableBloomFilter.builder(initial, fpp).parts(parts);
  }

  /** Returns an empty filter for so many distinct keys, unless it has a {@link #shape}. */
  public Filter create(long counted) {
    long keys = expectedKeys == null ? counted : expectedKeys;
    return switch (kind) {
      case PLAIN -> BloomFilter.create(keys, fpp);
      case CONCURRENT -> ConcurrentBloomFilter.create(keys, fpp);
      case COUNTING -> CountingBloomFilter.create(Shape.of(keys, fpp), counterBits, policy);
      case SCALABLE -> scalable(counted).build();
      case BITMAP -> BitmapFilter.create();
    };
  }

  private static double number(Map<String, ?> options, String name, double usual) {
    Object given = options.get(name);
    if (given != null && !(given instanceof Number)) {
      throw new IllegalArgumentException(name + " must be a number, but is the text " + given);
    }
    return given == null ? usual : ((Number) given).doubleValue();
  }

  /** The first choice is the usual one. */
  private static <E extends Enum<E>> E word(Map<String, ?> options, String name, E[] choices) {
    List<String> words = Stream.of(choices).map(e -> e.name().toLowerCase(Locale.ROOT)).toList();
    Object given = options.get(name);
    int index = given == null ? 0 : words.indexOf(given.toString().toLowerCase(Locale.ROOT));
    if (index < 0) {
      throw new IllegalArgumentException(name + " must be one of " + words + ", but is " + given);
    }
    return choices[index];
  }
}
