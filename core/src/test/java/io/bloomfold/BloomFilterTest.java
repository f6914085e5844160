package io.bloomfold;

import static io.bloomfold.Fixtures.assertAllFound;
import static io.bloomfold.Fixtures.countFound;
import static io.bloomfold.Fixtures.filterOf;
import static io.bloomfold.Fixtures.randomKeys;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BloomFilterTest extends HashedFilterContract<BloomFilter> {
  @Override
  BloomFilter create(long expectedKeys, double fpp) {
    return BloomFilter.create(expectedKeys, fpp);
  }

  @Override
  void merge(BloomFilter into, BloomFilter from) {
    into.merge(from);
  }

  @Test
  void mergedPartsEqualOneBuild() {
    Shape shape = Shape.of(500_000, 1e-4);
    long[] keys = randomKeys(1, 500_000);
    BloomFilter merged = filterOf(shape, Arrays.copyOfRange(keys, 0, 100));
    merged.merge(filterOf(shape, Arrays.copyOfRange(keys, 100, keys.length)));
    merged.merge(merged);
    assertThat(merged).isEqualTo(filterOf(shape, keys));
  }

  @Test
  void anotherShapeIsRefusedByNameAndValues() {
    Shape shape = Shape.ofBlocks(10, 4, 1);
    BloomFilter filter = filterOf(shape, 1, 2, 3);
    Map.of(
            shape.withSeed(42), "seeds differ (0 and 42)",
            Shape.ofBlocks(10, 5, 1), "sizes in bytes differ (128 and 160)",
            Shape.ofBlocks(10, 4, 2), "rounds differ (1 and 2)")
        .forEach(
            (other, message) -> {
              assertThatIllegalArgumentException()
                  .isThrownBy(() -> filter.merge(filterOf(other, 4)))
                  .withMessageContaining("cannot merge: " + message);
              assertThatIllegalArgumentException()
                  .isThrownBy(() -> filter.intersect(filterOf(other, 4)))
                  .withMessageContaining("cannot intersect: " + message);
            });
    assertThat(filter).isEqualTo(filterOf(shape, 1, 2, 3));
  }

  @Test
  void anIntersectionKeepsCommonKeysAndDropsMostOthers() {
    Shape shape = Shape.of(10_000, 0.01);
    BloomFilter filter = filterOf(shape, LongStream.range(0, 10_000).toArray());
    filter.intersect(filterOf(shape, LongStream.range(9000, 19_000).toArray()));
    assertAllFound(filter, LongStream.range(9000, 10_000).toArray());
    assertThat(countFound(filter, LongStream.range(0, 9000).toArray())).isLessThan(130);
  }

  @Test
  void aClearedFilterIsNew() {
    BloomFilter filter = filled(randomKeys(2, 1000), 0.01);
    filter.clear();
    assertThat(filter).isEqualTo(create(1000, 0.01));
  }

  @Test
  void bitPositionsAreTheBitsThatAKeySets() {
    BloomFilter filter = create(1000, 1e-6);
    filter.add("key");
    long[] positions = filter.bitPositions("key");
    assertThat(positions).hasSize(8 * filter.shape().rounds());
    assertThat(new SpecifiedFilter(Fixtures.bytesOf(filter)).bits.stream().asLongStream())
        .containsExactlyElementsOf(Arrays.stream(positions).sorted().boxed().toList());
    assertThat(filter.fill()).isEqualTo(positions.length / (8.0 * filter.sizeInBytes()));
  }

  @Test
  void anOverfilledFilterReportsItsRealRate() {
    BloomFilter filter = filterOf(Shape.of(10_000, 0.01), randomKeys(3, 50_000));
    double measured = countFound(filter, randomKeys(4, 200_000)) / 200_000.0;
    assertThat(measured).isGreaterThan(0.5);
    assertThat(filter.expectedFpp()).isCloseTo(measured, withinPercentage(1));
    assertThat(filter.approximateCount()).isCloseTo(50_000, withinPercentage(3));
  }

  @Test
  void aSaturatedFilterSaysSo() {
    BloomFilter filter = filterOf(Shape.of(1, 0.01), randomKeys(5, 10_000));
    assertThat(filter.fill()).isOne();
    assertThat(filter.expectedFpp()).isOne();
    assertThat(filter.approximateCount()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void anotherSeedHasOtherFalsePositives() {
    Shape shape = Shape.of(10_000, 0.1);
    long[] keys = LongStream.range(0, 10_000).toArray();
    BloomFilter first = filterOf(shape, keys);
    long[] passed = LongStream.range(10_000, 110_000).filter(first::mightContain).toArray();
    int passedBoth = countFound(filterOf(shape.withSeed(1), keys), passed);
    Fixtures.assertWithinRate("false positives of both", passedBoth, passed.length, 0.1);
  }

  @Test
  void aFilterLargerThanTheHeapOrTheLimitIsRefused() {
    Shape overHeap = Shape.ofBlocks(1, Runtime.getRuntime().maxMemory() / 32 + 1, 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BloomFilter.create(overHeap))
        .withMessageContainingAll(overHeap.sizeInBytes() + " bytes", "-Xmx");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> create(100_000_000_000L, 0.01))
        .withMessageContaining("16 GiB");
  }

  /** The keys go from absent to present, and an overfilled filter passes some of each word. */
  @ParameterizedTest
  @ValueSource(doubles = {0.01, 1e-6})
  void aBatchInCacheGivesTheAnswersOfSingleCalls(double fpp) {
    BloomFilter filter = BloomFilter.create(3000, fpp);
    filter.addAll(LongStream.range(0, 6000).toArray());
    for (long end : new long[] {-1, 6000}) {
      long[] keys = LongStream.range(-50_000, end).toArray();
      boolean[] found = new boolean[keys.length];
      Arrays.fill(found, true);
      filter.mightContain(keys, found);
      assertThat(
              IntStream.range(0, keys.length).filter(i -> found[i] != filter.mightContain(keys[i])))
          .isEmpty();
    }
  }
}
