package io.bloomfold.sparktest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomfold.BitmapFilter;
import io.bloomfold.BloomFilter;
import io.bloomfold.CounterOverflowException;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.KeyType;
import io.bloomfold.OverflowPolicy;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.spark.SparkFilters;
import io.bloomfold.spark.SparkKeys;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Builds of the kinds other than plain, and from RDDs. */
class KindsTest {
  private final SparkSession spark = TestSpark.local();

  private SparkKeys range(long from, long to, int partitions) {
    return SparkKeys.of(spark.range(from, to, 1, partitions), "id");
  }

  /** Few partitions emit slices, and many emit hashes. The hot key fills small counters. */
  @ParameterizedTest
  @CsvSource({"1, 4, 0.01", "30, 4, 0.01", "2, 8, 1e-5", "30, 16, 1e-5"})
  void countersEqualTheSequentialOnesThoughTasksFail(int partitions, int bits, double fpp) {
    FilterFunction<Long> failOnce =
        id -> {
          if (id == 399_000 && TaskContext.get().attemptNumber() == 0) {
            throw new IllegalStateException("a planned failure");
          }
          return true;
        };
    Shape shape = Shape.of(100_000, fpp).withSeed(3);
    CountingBloomFilter expected = CountingBloomFilter.create(shape, bits, OverflowPolicy.STICK);
    expected.addAll(
        LongStream.range(0, 400_000).map(id -> id % 1000 == 0 ? 0 : id % 100_000).toArray());
    SparkKeys keys =
        SparkKeys.of(
            spark.range(0, 400_000, 1, partitions).filter(failOnce),
            expr("IF(id % 1000 = 0, 0, id % 100000)"));
    CountingBloomFilter built = SparkFilters.counting(keys, shape, bits, OverflowPolicy.STICK);
    assertThat(built).isEqualTo(expected);
    assertThat(built.stuckCounters() > 0).isEqualTo(bits < 16);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 8})
  void aCounterRefusesItsSixteenthKeyInAnyPartitioning(int partitions) {
    Shape shape = Shape.ofBlocks(1, 1, 1);
    SparkKeys fifteen = SparkKeys.of(spark.range(0, 15, 1, partitions), lit(7));
    assertThat(SparkFilters.counting(fifteen, shape, 4, OverflowPolicy.THROW).count(7))
        .isEqualTo(15);
    for (int rows : new int[] {16, 400}) {
      SparkKeys more = SparkKeys.of(spark.range(0, rows, 1, partitions), lit(7));
      assertThatThrownBy(() -> SparkFilters.counting(more, shape, 4, OverflowPolicy.THROW))
          .isInstanceOf(CounterOverflowException.class);
    }
  }

  @Test
  void removingHalfLeavesTheCountersOfTheOtherHalf() {
    CountingBloomFilter filter = SparkFilters.counting(range(0, 100_000, 3), 1e-9);
    assertThat(SparkFilters.removeSkippingAbsent(filter, range(50_000, 120_000, 5)))
        .isEqualTo(50_000);
    assertThat(filter)
        .isEqualTo(
            SparkFilters.counting(range(0, 50_000, 2), filter.shape(), 4, OverflowPolicy.STICK));
  }

  @ParameterizedTest
  @EnumSource(OverflowPolicy.class)
  void aBatchWithAnAbsentKeyIsRefusedAndChangesNothing(OverflowPolicy policy) {
    CountingBloomFilter filter = SparkFilters.counting(range(0, 100_000, 2), 0.01, 4, policy);

    while (filter.count(7) < 15 && policy == OverflowPolicy.STICK) {
      filter.add(7);
    }
    CountingBloomFilter before = filter.copy();
    SparkKeys eachTwice = SparkKeys.of(spark.range(10_000), expr("id div 2"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SparkFilters.removeAll(filter, eachTwice))
        .withMessageContainingAll("some keys are certainly absent", "removeSkippingAbsent");
    assertThat(filter).isEqualTo(before);

    assertThat(SparkFilters.removeAll(filter, range(0, 5000, 2))).isEqualTo(5000);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SparkFilters.removeAll(filter, range(0, 5000, 2)));
    assertThat(LongStream.range(5000, 100_000).filter(key -> !filter.mightContain(key))).isEmpty();
  }

  @Test
  void aRemovalThatFailsChangesNothing() {
    CountingBloomFilter filter = SparkFilters.counting(range(0, 1000, 1), 0.01);
    CountingBloomFilter before = filter.copy();
    SparkKeys failing =
        SparkKeys.of(spark.range(0, 1000, 1, 4), expr("IF(id < 999, id, raise_error('no'))"));
    assertThatThrownBy(() -> SparkFilters.removeAll(filter, failing)).hasMessageContaining("no");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SparkFilters.removeAll(filter, SparkKeys.of(spark.range(5), lit("a"))))
        .withMessageContaining("integer keys");
    assertThat(filter).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 1000, 500_000})
  void aScalableFilterKeepsItsRateAndGoesOnGrowing(long initialKeys) {
    ScalableBloomFilter filter =
        SparkFilters.scalable(range(0, 100_000, 7), ScalableBloomFilter.builder(initialKeys, 0.01));
    assertThat(filter.approximateCount()).isBetween(98_000L, 102_000L);
    assertThat(filter.keyType()).isSameAs(KeyType.INTEGER);
    filter.addAll(LongStream.range(100_000, 2_000_000).toArray());
    assertThat(LongStream.range(0, 2_000_000).allMatch(filter::mightContain)).isTrue();
    assertThat(LongStream.range(-500_000, 0).filter(filter::mightContain).count()).isLessThan(5000);
    assertThat(filter.expectedFpp()).isLessThan(0.01);
  }

  @Test
  void aBitmapIsExact() {
    BitmapFilter expected = BitmapFilter.create();
    expected.addAll(
        LongStream.range(-600_000, 600_000)
            .map(id -> id % 1000 == 0 ? id << 40 : id * 7)
            .toArray());
    Dataset<Long> ids = spark.range(-600_000, 600_000, 1, 5);
    assertThat(
            SparkFilters.bitmap(
                SparkKeys.of(ids, expr("IF(id % 1000 = 0, shiftleft(id, 40), id * 7)"))))
        .isEqualTo(expected);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SparkFilters.bitmap(SparkKeys.of(ids, col("id").cast("string"))));
  }

  @Test
  void anEmptyInputGivesAnEmptyFilterOfEachKind() {
    SparkKeys none = SparkKeys.of(spark.range(0), "id");
    assertThat(SparkFilters.counting(none, 0.01)).isEqualTo(CountingBloomFilter.create(0, 0.01));
    assertThat(SparkFilters.scalable(none, 0.01)).isEqualTo(ScalableBloomFilter.create(1, 0.01));
    assertThat(SparkFilters.bitmap(none)).isEqualTo(BitmapFilter.create());
  }

  @Test
  void rddsGiveTheFiltersOfTheCore() {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    JavaRDD<Integer> numbers = context.parallelize(IntStream.range(0, 5000).boxed().toList(), 4);
    Shape shape = Shape.of(5000, 0.01);
    assertThat(SparkFilters.bloom(SparkKeys.ofIntegers(numbers), shape))
        .isEqualTo(BuildTest.sequential(shape, 5000));
    BloomFilter texts = BloomFilter.create(shape);
    IntStream.range(1, 5000).forEach(i -> texts.add("é" + i));
    assertThat(
            SparkFilters.bloom(SparkKeys.ofText(numbers.map(i -> i == 0 ? null : "é" + i)), shape))
        .isEqualTo(texts);
    JavaRDD<byte[]> bytes = numbers.filter(i -> i > 0).map(i -> ("é" + i).getBytes(UTF_8));
    assertThat(SparkFilters.bloom(SparkKeys.ofBytes(bytes), shape)).isEqualTo(texts);
    assertThatThrownBy(
            () -> SparkFilters.bloom(SparkKeys.ofIntegers(numbers.map(i -> i / 2.0)), shape))
        .hasMessageContaining("java.lang.Double");
  }
}
