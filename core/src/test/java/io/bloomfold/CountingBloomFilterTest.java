package io.bloomfold;

import static io.bloomfold.Fixtures.assertAllFound;
import static io.bloomfold.Fixtures.bytesOf;
import static io.bloomfold.Fixtures.filterOf;
import static io.bloomfold.Fixtures.randomKeys;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CountingBloomFilterTest extends HashedFilterContract<CountingBloomFilter> {
  private static final Shape SHAPE = Shape.of(10_000, 1e-4);

  @Override
  CountingBloomFilter create(long expectedKeys, double fpp) {
    return CountingBloomFilter.create(expectedKeys, fpp);
  }

  @Override
  void merge(CountingBloomFilter into, CountingBloomFilter from) {
    into.merge(from);
  }

  private static CountingBloomFilter counting(int bits, OverflowPolicy policy, long... keys) {
    CountingBloomFilter filter = CountingBloomFilter.create(SHAPE, bits, policy);
    filter.addAll(keys);
    return filter;
  }

  private static long[] repeated(long key, int times) {
    return LongStream.generate(() -> key).limit(times).toArray();
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 8, 16})
  void removingOneMergedHalfLeavesThePlainFilterOfTheOther(int bits) {
    long[] kept = randomKeys(1, 5000);
    long[] removed = randomKeys(2, 5000);
    CountingBloomFilter filter = counting(bits, OverflowPolicy.STICK, kept);
    filter.merge(counting(bits, OverflowPolicy.STICK, removed));
    assertThat(filter.removeAll(removed)).isEqualTo(removed.length);
    assertThat(filter).isEqualTo(counting(bits, OverflowPolicy.STICK, kept));
    assertThat(bytesOf(filter.toBloomFilter())).isEqualTo(bytesOf(filterOf(SHAPE, kept)));
    assertThat(filter.sizeInBytes()).isEqualTo((bits + 1) * SHAPE.sizeInBytes());
  }

  @Test
  void everyFormOfAKeyIsCountedAndRemoved() {
    CountingBloomFilter filter = create(100, 0.001);
    byte[] bytes = "é".getBytes(StandardCharsets.UTF_8);
    filter.addAll(Collections.nCopies(8, "é").toArray(String[]::new));
    assertThat(filter.count("é")).isEqualTo(8).isEqualTo(filter.count(bytes));
    assertThat(
            List.of(
                filter.remove("é"),
                filter.remove(bytes),
                filter.remove(bytes, 0, 2),
                filter.remove(ByteBuffer.wrap(bytes)),
                filter.removeHash(KeyHash.of("é"))))
        .containsOnly(true);
    assertThat(filter.removeAll(new String[] {"é", "absent"})).isOne();
    assertThat(filter.removeAll(new byte[][] {bytes})).isOne();
    assertThat(filter.removeAllHashes(repeated(KeyHash.of("é"), 5))).isOne();
    assertThat(filter.fill()).isZero();
  }

  @Test
  void aFullCounterSticksAndLosesNoOtherKey() {
    long[] others = randomKeys(3, 10_000);
    CountingBloomFilter filter = counting(4, OverflowPolicy.STICK, others);
    assertThat(filter.stuckCounters()).isZero();
    filter.addAll(repeated(7, 20));
    assertThat(filter.stuckCounters()).isEqualTo(16);
    assertThat(filter.count(7)).isEqualTo(Integer.MAX_VALUE);
    filter.removeAll(repeated(7, 20));
    assertThat(filter.stuckCounters()).isEqualTo(16);
    assertAllFound(filter, others);
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 8, 16})
  void theStrictPolicyCountsToTheMaximumAndThenChangesNothing(int bits) {
    int maximum = (1 << bits) - 1;
    CountingBloomFilter filter = counting(bits, OverflowPolicy.THROW, repeated(7, maximum));
    Filter before = filter.copy();
    long[] endingInOverflow =
        LongStream.concat(LongStream.range(100, 700), LongStream.of(7)).toArray();
    assertThatThrownBy(() -> filter.add(7))
        .isInstanceOf(CounterOverflowException.class)
        .hasMessageContaining("" + maximum);
    assertThatThrownBy(() -> filter.addAll(endingInOverflow))
        .isInstanceOf(CounterOverflowException.class);
    assertThatThrownBy(() -> filter.merge(counting(bits, OverflowPolicy.THROW, 1, 7)))
        .isInstanceOf(CounterOverflowException.class);
    assertThat(filter).isEqualTo(before).hasSameHashCodeAs(before);
    assertThat(filter.count(7)).isEqualTo(maximum);
    assertThat(filter.removeAll(repeated(7, maximum + 1))).isEqualTo(maximum);
    assertThat(filter.fill()).isZero();
  }

  /** With one block, rounds share counters, and many absent keys pass their first rounds. */
  @Test
  void removingAnAbsentKeyChangesNothing() {
    CountingBloomFilter filter =
        CountingBloomFilter.create(Shape.ofBlocks(12, 1, 4), 4, OverflowPolicy.STICK);
    filter.addAll(randomKeys(4, 12));
    Filter before = filter.copy();
    long[] absent = LongStream.range(0, 5000).filter(key -> !filter.mightContain(key)).toArray();
    assertThat(absent).hasSizeGreaterThan(4000);
    assertThat(filter.removeAll(absent)).isZero();
    assertThat(filter).isEqualTo(before).hasSameHashCodeAs(before);
  }

  @Test
  void mergesInAnyOrderEqualOneBuildEvenWithOverflow() {
    List<long[]> parts =
        List.of(repeated(7, 9), repeated(7, 9), randomKeys(5, 50_000), randomKeys(6, 50_000));
    CountingBloomFilter whole =
        counting(4, OverflowPolicy.STICK, parts.stream().flatMapToLong(LongStream::of).toArray());
    assertThat(whole.stuckCounters()).isGreaterThan(100);
    for (int first = 0; first < parts.size(); first++) {
      CountingBloomFilter merged = counting(4, OverflowPolicy.STICK);
      for (int i = 0; i < parts.size(); i++) {
        merged.merge(counting(4, OverflowPolicy.STICK, parts.get((first + 3 * i) % parts.size())));
      }
      assertThat(merged).isEqualTo(whole).hasSameHashCodeAs(whole);
    }
  }

  @Test
  void otherSettingsAreRefused() {
    CountingBloomFilter filter = counting(4, OverflowPolicy.STICK);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> filter.merge(counting(8, OverflowPolicy.STICK)))
        .withMessageContaining("counter widths differ (4 and 8)");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> filter.merge(counting(4, OverflowPolicy.THROW)))
        .withMessageContaining("(STICK and THROW)");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> counting(5, OverflowPolicy.STICK))
        .withMessageContaining("5");
    assertThatThrownBy(() -> BloomFilter.readFrom(new ByteArrayInputStream(bytesOf(filter))))
        .hasMessage("expected a BloomFilter, but found a CountingBloomFilter");
  }

  @Test
  void aLargeFilterWithFewKeysStaysSmall() throws IOException {
    CountingBloomFilter filter = create(100_000_000, 0.01);
    long[] keys = randomKeys(7, 200);
    filter.addAll(keys);
    filter.addAll(keys);
    filter.removeAll(keys);
    assertThat(filter.heapBytes()).isLessThan(1_000_000);
    assertThat(filter.count(keys[0])).isOne();
    assertAllFound(Fixtures.read(bytesOf(filter)), keys);
  }
}
