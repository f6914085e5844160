package io.bloomfold.sparktest;

import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomfold.BitmapFilter;
import io.bloomfold.BloomFilter;
import io.bloomfold.ConcurrentBloomFilter;
import io.bloomfold.CounterOverflowException;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.OverflowPolicy;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.spark.SparkFilters;
import io.bloomfold.spark.SparkKeys;
import io.bloomfold.sparktest.TestSpark.Work;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Adds to filters and removals from them, with the core's sequential calls as the oracle. */
class ChangesTest {
  private final SparkSession spark = TestSpark.local();

  private static long[] longs(long from, long to) {
    return LongStream.range(from, to).toArray();
  }

  private SparkKeys range(long from, long to, int partitions) {
    return SparkKeys.of(spark.range(from, to, 1, partitions), "id");
  }

  /** The task that has the last id fails once, near its end. */
  private SparkKeys failingOnce(long from, long to, int partitions, String key) {
    FilterFunction<Long> failOnce =
        id -> {
          if (id == to - 1 && TaskContext.get().attemptNumber() == 0) {
            throw new IllegalStateException("a planned failure");
          }
          return true;
        };
    return SparkKeys.of(spark.range(from, to, 1, partitions).filter(failOnce), expr(key));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 12})
  void anAddEqualsTheSequentialOneThoughATaskFails(int partitions) {
    Shape shape = Shape.of(100_000, 1e-4).withSeed(5);
    checkAdd(BloomFilter.create(shape), BloomFilter::addAll, partitions);
    checkAdd(ConcurrentBloomFilter.create(shape), ConcurrentBloomFilter::addAll, partitions);
    checkAdd(
        CountingBloomFilter.create(shape, 8, OverflowPolicy.THROW),
        CountingBloomFilter::addAll,
        partitions);
    checkAdd(BitmapFilter.create(), BitmapFilter::addAll, partitions);
  }

  private <F extends Filter> void checkAdd(F filter, BiConsumer<F, long[]> add, int partitions) {
    add.accept(filter, longs(0, 50_000));
    Filter parallel = filter.copy();
    SparkFilters.addAll(parallel, failingOnce(40_000, 100_000, partitions, "id"));
    add.accept(filter, longs(40_000, 100_000));
    assertThat(parallel).isEqualTo(filter);
  }

  @Test
  void anAddThatIsRefusedChangesNothing() {
    CountingBloomFilter counting =
        SparkFilters.counting(range(0, 1000, 2), 1e-6, 4, OverflowPolicy.THROW);
    ScalableBloomFilter capped = ScalableBloomFilter.builder(10, 0.01).maxBytes(4096).build();
    Filter[] before = {counting.copy(), capped.copy()};
    assertThatThrownBy(() -> SparkFilters.addAll(counting, SparkKeys.of(spark.range(15), lit(7))))
        .isInstanceOf(CounterOverflowException.class);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SparkFilters.addAll(counting, SparkKeys.of(spark.range(1), lit("7"))))
        .withMessageContaining("integer keys");
    assertThatIllegalStateException()
        .isThrownBy(() -> SparkFilters.addAll(capped, range(0, 100_000, 2)))
        .withMessageContaining("memory cap");
    assertThat(before).containsExactly(counting, capped);
  }

  @Test
  void aScalableFilterGrowsAlikeInAnyPartitioningAndOnlyForNewKeys() {
    ScalableBloomFilter[] filters = new ScalableBloomFilter[2];
    for (int i = 0; i < 2; i++) {
      filters[i] = ScalableBloomFilter.create(1000, 0.01);
      for (long end : new long[] {400, 900, 300_000, 310_000}) {
        SparkFilters.addAll(filters[i], failingOnce(0, end, 1 + 6 * i, "id"));
      }
    }
    ScalableBloomFilter filter = filters[0];
    assertThat(filter).isEqualTo(filters[1]);
    assertThat(filter.stageCount()).isEqualTo(2);
    assertThat(filter.approximateCount()).isBetween(305_000L, 315_000L);
    assertThat(SparkFilters.addAll(filter, range(0, 310_000, 2))).isEqualTo(filters[1]);
    assertKeepsItsPromises(filter, 310_000);
  }

  /** A stage of this size starts sparse, and turns dense with the second add. */
  @Test
  void aLargeScalableFilterFindsWhatItWasGiven() {
    ScalableBloomFilter filter = ScalableBloomFilter.create(8_000_000, 0.01);
    SparkFilters.addAll(filter, range(0, 10, 1));
    assertKeepsItsPromises(filter, 10);
    SparkFilters.addAll(filter, range(10, 200_000, 1));
    assertKeepsItsPromises(filter, 200_000);
  }

  @Test
  @Tag("slow")
  void aYearOfDailyAddsKeepsTheRate(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("seen.bloom");
    long first = 1000;
    long daily = 2740;
    SparkFilters.scalable(range(0, first, 1), 0.01).save(file);
    for (long day = 0; day < 365; day++) {
      // A tenth of a day's keys came the day before.
      SparkKeys keys = range(first + day * daily - daily / 10, first + (day + 1) * daily, 1);
      SparkFilters.addAll(Filter.load(file), keys).save(file);
    }
    ScalableBloomFilter filter = ScalableBloomFilter.load(file);
    assertKeepsItsPromises(filter, first + 365 * daily);
    assertThat(filter.approximateCount()).isBetween(985 * first, 1015 * first);
    assertThat(filter.sizeInBytes()).isLessThan(5 * Shape.of(1000 * first, 0.01).sizeInBytes());
  }

  private static void assertKeepsItsPromises(Filter filter, long keys) {
    assertThat(LongStream.range(0, keys).allMatch(filter::mightContain)).isTrue();
    assertThat(LongStream.range(-500_000, 0).filter(filter::mightContain).count()).isLessThan(5000);
    assertThat(filter.expectedFpp()).isLessThan(0.01);
  }

  /** The key 0 comes 400 times, which is more than a small counter holds. */
  @ParameterizedTest
  @CsvSource({"1, 4, 0.01", "12, 4, 0.01", "2, 8, 1e-5", "12, 16, 1e-5"})
  void aRemovalEqualsTheSequentialOneThoughATaskFails(int partitions, int bits, double fpp) {
    CountingBloomFilter expected =
        CountingBloomFilter.create(Shape.of(100_000, fpp).withSeed(3), bits, OverflowPolicy.STICK);
    long[] keys =
        LongStream.range(0, 200_000).map(id -> id % 500 == 0 ? 0 : id % 100_000).toArray();
    expected.addAll(keys);
    CountingBloomFilter filter = expected.copy();
    long stuck = filter.stuckCounters();
    expected.removeAll(LongStream.of(keys).limit(150_000).toArray());

    SparkKeys gone = failingOnce(0, 150_000, partitions, "IF(id % 500 = 0, 0, id % 100000)");
    assertThat(SparkFilters.removeAll(filter, gone)).isEqualTo(150_000);
    assertThat(filter).isEqualTo(expected);
    assertThat(filter.toBloomFilter()).isEqualTo(expected.toBloomFilter());
    assertThat(filter.stuckCounters()).isEqualTo(stuck);
  }

  @Test
  void aRemovalSendsTheDriverCountersAndNoKeys() {
    SparkKeys keys = SparkKeys.of(spark.range(0, 2_000_000, 1, 4), expr("id % 1000"));
    CountingBloomFilter filter = SparkFilters.counting(keys, 0.01, 16, OverflowPolicy.THROW);
    Work work = Work.of(spark, () -> SparkFilters.removeAll(filter, keys));
    assertThat(filter.fill()).isZero();
    assertThat(work.resultBytes.get()).isLessThan(200_000);
  }

  @ParameterizedTest
  @EnumSource(OverflowPolicy.class)
  void aKeyThatComesOnceTooOftenIsRefused(OverflowPolicy policy) {
    int held = policy == OverflowPolicy.THROW ? 15 : 14;
    CountingBloomFilter filter =
        SparkFilters.counting(SparkKeys.of(spark.range(held), lit(7)), 0.01, 4, policy);
    for (int rows : new int[] {held + 1, held + 16}) {
      assertThatIllegalArgumentException()
          .isThrownBy(
              () -> SparkFilters.removeAll(filter, SparkKeys.of(spark.range(rows), lit(7))));
    }
    assertThat(SparkFilters.removeAll(filter, SparkKeys.of(spark.range(held), lit(7))))
        .isEqualTo(held);
    assertThat(filter.mightContain(7)).isFalse();
  }

  @Test
  void absentKeysAreSkippedAlikeInAnyPartitioning() {
    CountingBloomFilter filter = SparkFilters.counting(range(0, 20_000, 2), 0.1);
    CountingBloomFilter twin = filter.copy();
    SparkFilters.removeSkippingAbsent(filter, range(5000, 40_000, 1));
    SparkFilters.removeSkippingAbsent(
        twin, SparkKeys.of(spark.range(0, 35_000, 1, 5), expr("39999 - id")));
    assertThat(twin).isEqualTo(filter);
  }
}
