package io.bloomfold;

import static io.bloomfold.Fixtures.assertWithinRate;
import static io.bloomfold.Fixtures.countFound;
import static io.bloomfold.Fixtures.filterOf;
import static io.bloomfold.Fixtures.randomKeys;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FoldTest {
  @ParameterizedTest
  @ValueSource(doubles = {0.01, 1e-6})
  void aFoldIsTheFilterThatItsShapeWouldBuild(double fpp) {
    for (int count : new int[] {1000, 100_000}) {
      long[] keys = randomKeys(1, count);
      BloomFilter large = filterOf(Shape.of(5_000_000, fpp).withSeed(3), keys);
      BloomFilter folded = large.fold(fpp);
      assertThat(folded).isEqualTo(filterOf(folded.shape(), keys));
      assertThat(folded.expectedFpp()).isLessThanOrEqualTo(fpp);
      assertThat(folded.sizeInBytes()).isLessThan(2 * Shape.of(count, fpp).sizeInBytes());
      assertThat(large.sizeInBytes()).isGreaterThan(6_000_000);
    }
  }

  @Test
  void theFoldedRateIsReal() {
    BloomFilter folded = filterOf(Shape.of(1_000_000, 0.01), randomKeys(1, 50_000)).fold(0.05);
    assertWithinRate("after folding", countFound(folded, randomKeys(2, 200_000)), 200_000, 0.05);
    assertThat(folded.shape().fpp()).isEqualTo(0.05);
  }

  @Test
  void aFilterWithNoRoomToFoldIsCopied() {
    BloomFilter full = filterOf(Shape.of(10_000, 0.01), randomKeys(1, 10_000));
    assertThat(full.fold(0.001)).isEqualTo(full).isNotSameAs(full);
    assertThat(BloomFilter.create(10_000, 0.01).fold(0.01).sizeInBytes()).isEqualTo(32);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> full.fold(0))
        .withMessageContaining("0.0");
  }
}
