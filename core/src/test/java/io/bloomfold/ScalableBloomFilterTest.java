package io.bloomfold;

import static io.bloomfold.Fixtures.assertAllFound;
import static io.bloomfold.Fixtures.assertWithinRate;
import static io.bloomfold.Fixtures.bytesOf;
import static io.bloomfold.Fixtures.countFound;
import static io.bloomfold.Fixtures.randomKeys;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScalableBloomFilterTest extends HashedFilterContract<ScalableBloomFilter> {
  private static final long[] ABSENT = randomKeys(-1, 300_000);

  @Override
  ScalableBloomFilter create(long expectedKeys, double fpp) {
    return ScalableBloomFilter.create(Math.max(1, expectedKeys / 10), fpp);
  }

  @Override
  void merge(ScalableBloomFilter into, ScalableBloomFilter from) {
    into.merge(from);
  }

  private static ScalableBloomFilter part(int parts, long[] keys) {
    // With a cap each stage doubles, so 100,000 keys fill ten of them and use up the rate.
    ScalableBloomFilter filter =
        ScalableBloomFilter.builder(100, 0.01).parts(parts).maxBytes(1 << 30).build();
    filter.addAll(keys);
    return filter;
  }

  private static void assertKeepsItsRate(ScalableBloomFilter filter) {
    assertWithinRate(filter.toString(), countFound(filter, ABSENT), ABSENT.length, 0.01);
    assertThat(filter.expectedFpp()).isLessThanOrEqualTo(0.01);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100})
  void theRateHoldsAtEverySize(int initialKeys) {
    ScalableBloomFilter filter = ScalableBloomFilter.create(initialKeys, 0.01);
    for (int count : new int[] {100, 5000, 102_300, 1_000_000}) {
      long[] keys = LongStream.range(0, count).toArray();
      filter.addAll(keys);
      assertAllFound(filter, keys);
      assertKeepsItsRate(filter);
      assertThat(filter.approximateCount()).isCloseTo(count, withinPercentage(2));
    }
  }

  @Test
  void smallStagesGrowFasterUnlessMemoryIsCapped() {
    long[] keys = randomKeys(5, 1_000_000);
    ScalableBloomFilter free = ScalableBloomFilter.create(1000, 0.01);
    ScalableBloomFilter capped = ScalableBloomFilter.builder(1000, 0.01).maxBytes(1 << 30).build();
    free.addAll(keys);
    capped.addAll(keys);
    assertThat(free.stageCount()).isEqualTo(5);
    assertThat(capped.stageCount()).isEqualTo(10);
  }

  @Test
  void duplicatesCauseNoGrowth() {
    ScalableBloomFilter filter = ScalableBloomFilter.create(1, 0.01);
    filter.addAll(new long[1_000_000]);
    assertThat(filter.stageCount()).isOne();
    assertThat(filter.approximateCount()).isOne();
  }

  @Test
  void badSettingsAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ScalableBloomFilter.create(0, 0.01))
        .withMessageContainingAll("initial keys", "0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ScalableBloomFilter.create(1, 1))
        .withMessageContaining("1.0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> part(-2, new long[0]))
        .withMessageContaining("-2");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ScalableBloomFilter.builder(1000, 0.01).maxBytes(64).build())
        .withMessageContaining("cap of 64");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> create(1, 0.01).merge(ScalableBloomFilter.builder(1, 0.01).seed(42).build()))
        .withMessageContaining("seeds differ (0 and 42)");
  }

  @Test
  void theMemoryCapStopsGrowthAndLeavesTheFilterUsable() throws IOException {
    ScalableBloomFilter filter = ScalableBloomFilter.builder(100, 0.01).maxBytes(2000).build();
    long[] keys = randomKeys(1, 5000);
    assertThatIllegalStateException()
        .isThrownBy(() -> filter.addAll(keys))
        .withMessageContaining("memory cap of 2000");
    Filter before = filter.copy();
    assertThatIllegalStateException().isThrownBy(() -> filter.add(keys[4999]));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> filter.merge(part(8, keys)))
        .withMessageContaining("cap");
    assertThat(filter.add(keys[0])).isFalse();
    assertThat(Fixtures.read(bytesOf(filter))).isEqualTo(before);
    assertAllFound(filter, Arrays.copyOf(keys, 700));
    assertThat(filter.sizeInBytes()).isLessThanOrEqualTo(2000);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 32})
  void aBudgetOfPartsMergesWithinTheRateAndKeepsGrowing(int parts) {
    ScalableBloomFilter merged = part(parts, randomKeys(0, 12_700));
    for (int i = 1; i < parts; i++) {
      merged.merge(part(parts, randomKeys(i, i % 2 == 1 ? 25_500 : 30 * i)));
    }
    assertKeepsItsRate(merged);
    merged.addAll(randomKeys(99, 500_000));
    assertKeepsItsRate(merged);
    for (int i = 1; i < parts; i++) {
      assertAllFound(merged, randomKeys(i, i % 2 == 1 ? 25_500 : 30 * i));
    }
  }

  @Test
  void aMergeOverTheRateNeedsConsentAndIsReportedTruly() {
    ScalableBloomFilter filter = part(1, randomKeys(0, 100_000));
    Filter before = filter.copy();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> filter.merge(part(1, randomKeys(1, 100_000))))
        .withMessageContainingAll("0.01", "parts");
    assertThat(filter).isEqualTo(before);
    for (int i = 1; i < 5; i++) {
      filter.mergeAcceptingHigherRate(part(1, randomKeys(i, 100_000)));
    }
    assertAllFound(filter, randomKeys(4, 100_000));
    double measured = (double) countFound(filter, ABSENT) / ABSENT.length;
    assertThat(measured).isGreaterThan(0.02);
    assertThat(filter.expectedFpp()).isBetween(0.96 * measured, 1.1 * measured);
  }

  @Test
  void aMergeWithoutABudgetThatFitsLeavesLaterStagesLessRate() {
    ScalableBloomFilter filter = part(1, randomKeys(0, 1500));
    filter.merge(part(1, randomKeys(1, 1500)));
    filter.addAll(randomKeys(2, 1_000_000));
    assertKeepsItsRate(filter);
  }

  @Test
  void stagesThatFitTogetherAreOred() {
    ScalableBloomFilter filter = part(1, randomKeys(0, 40));
    filter.merge(part(1, randomKeys(1, 40)));
    filter.merge(filter);
    assertThat(filter.stageCount()).isOne();
    assertThat(filter.approximateCount()).isCloseTo(80, withinPercentage(2));
  }
}
