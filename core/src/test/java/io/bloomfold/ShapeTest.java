package io.bloomfold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShapeTest {
  @ParameterizedTest
  @ValueSource(longs = {10_000, 10_007, 12_345, 100_000, 1_000_000, 350_000_000, 1_000_000_000})
  void spaceStaysCloseToTheTextbookFilter(long keys) {
    for (double fpp = 0.03; fpp > 0.99e-9; fpp = Math.max(fpp * 0.97, fpp > 1e-9 ? 1e-9 : 0)) {
      double textbookBits = -keys * Math.log(fpp) / (Math.log(2) * Math.log(2));
      assertThat(8 * Shape.of(keys, fpp).sizeInBytes() / textbookBits)
          .as("space at %s", fpp)
          .isBetween(1.0, 1.17);
    }
  }

  @ParameterizedTest
  @CsvSource({"0.1, 1", "0.01, 1", "0.001, 2", "1e-4, 2", "1e-6, 3", "1e-9, 5"})
  void roundsFollowTheRate(double fpp, int rounds) {
    assertThat(Shape.of(1, fpp).rounds()).isEqualTo(rounds);
    assertThat(Shape.of(1_000_000, fpp).rounds()).isEqualTo(rounds);
  }

  /** Filters sized apart, by different releases, must still merge. */
  @ParameterizedTest
  @CsvSource({
    "1000, 0.01, 43",
    "1000000, 0.01, 41472",
    "350000000, 0.01, 14483456",
    "1000000, 1e-6, 123904"
  })
  void sizesArePinned(long keys, double fpp, long blocks) {
    assertThat(Shape.of(keys, fpp).blocks()).isEqualTo(blocks);
  }

  @Test
  void aShapeMayBeLargerThanAnyOneFilter() {
    assertThat(Shape.of(100_000_000_000L, 0.01).sizeInBytes())
        .isBetween(130_000_000_000L, 134_000_000_000L);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1, -0.5, 2, Double.NaN, Double.POSITIVE_INFINITY})
  void aBadRateIsRefusedWithItsValue(double fpp) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BloomFilter.create(100, fpp))
        .withMessageEndingWith("but is " + fpp);
  }

  @Test
  void aBadCountIsRefusedWithItsValue() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Shape.of(-5, 0.01))
        .withMessageContaining("-5");
    for (double fpp : new double[] {0.01, 0.9}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> BloomFilter.create(Long.MAX_VALUE, fpp))
          .withMessageContaining(Long.MAX_VALUE + " keys");
    }
  }

  @Test
  void aRateBelowTheHashCollisionsIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Shape.of(1_000_000_000, 1e-11))
        .withMessageContainingAll("1.0E-11", "64-bit");
    double perKey = (double) Shape.of(1000_000, 1e-10).blocks() / 1000_000;
    assertThat((double) Shape.of(1_500_000_000, 1e-10).blocks() / 1_500_000_000)
        .isGreaterThan(1.05 * perKey);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.1, 0.01, 1e-4, 1e-8})
  void aMemoryBudgetGivesTheRateThatNeedsThatMemory(double fpp) {
    Shape byRate = Shape.of(1_000_000, fpp);
    Shape byMemory = Shape.ofMemory(1_000_000, byRate.sizeInBytes() + 31);
    assertThat(byMemory.sizeInBytes()).isEqualTo(byRate.sizeInBytes());
    assertThat(byMemory.fpp()).isBetween(0.9 * fpp, fpp);
  }

  @Test
  void explicitParametersAreKeptAndChecked() {
    Shape shape = Shape.ofBlocks(1000, 12_345, 3).withSeed(7);
    assertThat(shape.blocks()).isEqualTo(12_345);
    assertThat(shape.rounds()).isEqualTo(3);
    assertThat(shape.seed()).isEqualTo(7);
    assertThat(shape).isEqualTo(shape.withSeed(7)).isNotEqualTo(shape.withSeed(8));
    assertThat(Shape.ofBlocks(1_000_000, 1, 1).fpp()).isOne();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Shape.ofBlocks(1, -3, 1))
        .withMessageContaining("-3");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Shape.ofBlocks(1, 1, 17))
        .withMessageContaining("17");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Shape.ofMemory(1, 31))
        .withMessageContaining("31");
  }
}
