package io.bloomfold;

import static io.bloomfold.Fixtures.assertWithinRate;
import static io.bloomfold.Fixtures.countFound;
import static io.bloomfold.Fixtures.filterOf;
import static io.bloomfold.Fixtures.randomKeys;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The measured rate against the requested one. All keys are seeded, so every run is the same. */
class RateTest {
  private static final int CHUNK = 100_000;

  static Stream<Named<LongUnaryOperator>> patterns() {
    return Stream.of(
        Named.of("consecutive ids", i -> i),
        Named.of("negative ids", i -> -i),
        Named.of("multiples of 2^16", i -> i << 16),
        Named.of("multiples of 2^32", i -> i << 32),
        Named.of("high bits only", Long::reverse),
        Named.of("equal halves", i -> i << 32 | i),
        Named.of("pairs of small ints", i -> (i / 1000) << 32 | (i % 1000)),
        Named.of("milliseconds of whole seconds", i -> 1_700_000_000_000L + 1000 * i),
        Named.of("multiples of the golden ratio", i -> i * 0x9e3779b97f4a7c15L),
        Named.of("doubles", i -> Double.doubleToLongBits((double) i)),
        Named.of(
            "URLs that differ in the last byte",
            i -> KeyHash.of("https://example.org/" + i / 64 + "/" + (char) ('0' + i % 64))));
  }

  @ParameterizedTest
  @MethodSource("patterns")
  void patternedKeysHaveTheRateOfRandomOnes(LongUnaryOperator pattern) {
    assertRate(200_000, 0.01, 1_000_000, pattern);
    assertRate(200_000, 1e-4, 2_000_000, pattern);
  }

  @ParameterizedTest
  @CsvSource({
    "10000, 0.1",
    "10000, 0.03",
    "10000, 0.002",
    "1000000, 0.1",
    "1000000, 0.01",
    "1000000, 0.001",
    "1000000, 1e-5",
    "100000, 1e-6"
  })
  void theRateHolds(int keys, double fpp) {
    assertRate(keys, fpp, (long) Math.max(2e6, 50 / fpp), i -> i);
  }

  @Tag("large")
  @ParameterizedTest
  @CsvSource({
    "10000, 1e-7",
    "1000000, 1e-7",
    "100000000, 0.1",
    "100000000, 0.01",
    "100000000, 1e-4",
    "100000000, 1e-7"
  })
  void theRateHoldsAtTheExtremes(int keys, double fpp) {
    assertRate(keys, fpp, (long) Math.max(2e7, 60 / fpp), i -> i << 32);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 0.1",
    "10, 0.1",
    "40, 0.1",
    "1, 0.01",
    "20, 0.01",
    "100, 0.01",
    "10, 1e-4",
    "100, 1e-5"
  })
  void tinyFiltersKeepTheRate(int keys, double fpp) {
    assertTinyRate(keys, fpp, 10_000_000);
  }

  @Tag("large")
  @ParameterizedTest
  @ValueSource(ints = {1, 10, 100})
  void tinyFiltersKeepARateOfOneInTenMillion(int keys) {
    assertTinyRate(keys, 1e-7, 600_000_000);
  }

  /** Covers every small size, where probing would take too long, by the rate the bits imply. */
  @ParameterizedTest
  @ValueSource(doubles = {0.1, 0.01, 1e-4, 1e-7})
  void theBitsOfTinyFiltersImplyTheRate(double fpp) {
    for (int keys = 1; keys <= 200; keys++) {
      Shape shape = Shape.of(keys, fpp);
      int count = keys;
      double mean =
          IntStream.range(0, 200)
              .mapToDouble(seed -> filterOf(shape, randomKeys(seed, count)).expectedFpp())
              .average()
              .orElseThrow();
      assertThat(mean).as("mean rate at %d keys", keys).isLessThanOrEqualTo(fpp);
    }
  }

  @Test
  void aFilterAboveTwoToThe32BitsUsesEveryRegion() {
    BloomFilter filter = BloomFilter.create(Shape.ofBlocks(1000, 3L << 23, 1));
    int[] perRegion = new int[12];
    for (long key = 0; key < 120_000; key++) {
      perRegion[(int) (filter.bitPositions(key)[0] >>> 29)]++;
    }
    assertThat(Arrays.stream(perRegion)).allMatch(count -> Math.abs(count - 10_000) < 400);
  }

  private static void assertRate(int keys, double fpp, long probes, LongUnaryOperator pattern) {
    BloomFilter filter = BloomFilter.create(keys, fpp);
    for (long from = 0; from < keys; from += CHUNK) {
      filter.addAll(LongStream.range(from, Math.min(keys, from + CHUNK)).map(pattern).toArray());
    }
    long hits = 0;
    long[] chunk = new long[CHUNK];
    for (long from = keys; from < keys + probes; from += CHUNK) {
      for (int i = 0; i < CHUNK; i++) {
        chunk[i] = pattern.applyAsLong(from + i);
      }
      hits += countFound(filter, chunk);
    }
    assertWithinRate(keys + " keys at " + fpp, hits, probes, fpp);
    double implied = filter.expectedFpp() * probes;
    assertThat(Math.abs(hits - implied))
        .as("distance of %d hits from expectedFpp()", hits)
        .isLessThan(4 * Math.sqrt(implied) + 0.01 * implied);
  }

  private static void assertTinyRate(int keys, double fpp, long probes) {
    Shape shape = Shape.of(keys, fpp);
    long[] absent = randomKeys(-1, 10_000);
    long hits = 0;
    for (int seed = 0; seed < probes / absent.length; seed++) {
      hits +=
          countFound(filterOf(shape.withSeed(seed), LongStream.range(0, keys).toArray()), absent);
    }
    assertWithinRate(keys + " keys at " + fpp, hits, probes, fpp);
  }
}
