package io.bloomfold.sparktest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.bloomfold.BloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.spark.SparkFilters;
import io.bloomfold.spark.SparkKeys;
import io.bloomfold.sparktest.TestSpark.Work;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BuildTest {
  private final SparkSession spark = TestSpark.local();

  static BloomFilter sequential(Shape shape, long keys) {
    BloomFilter filter = BloomFilter.create(shape);
    filter.addAll(LongStream.range(0, keys).toArray());
    return filter;
  }

  /** Few partitions emit slices, and many emit hashes. */
  @ParameterizedTest
  @CsvSource({"1, 0.01", "3, 0.01", "40, 0.01", "2, 1e-6", "40, 1e-6"})
  void anyPartitioningGivesTheSequentialBits(int partitions, double fpp) {
    Shape shape = Shape.of(1_000_000, fpp).withSeed(7);
    assertThat(
            SparkFilters.bloom(SparkKeys.of(spark.range(0, 1_000_000, 1, partitions), "id"), shape))
        .isEqualTo(sequential(shape, 1_000_000));
  }

  @Test
  void tasksThatFailHalfwayChangeNothing() {
    FilterFunction<Long> failOnce =
        id -> {
          if (id % 100_000 == 70_000 && TaskContext.get().attemptNumber() == 0) {
            throw new IllegalStateException("a planned failure");
          }
          return true;
        };
    Dataset<Long> keys = spark.range(0, 400_000, 1, 4).filter(failOnce);
    Shape shape = Shape.of(400_000, 0.01);
    Work work =
        Work.of(
            spark,
            () ->
                assertThat(SparkFilters.bloom(SparkKeys.of(keys, "id"), shape))
                    .isEqualTo(sequential(shape, 400_000)));
    assertThat(work.failedTasks).hasValue(4);
  }

  @Test
  void twentyMillionKeysGetTheRateAskedFor() {
    BloomFilter filter = SparkFilters.bloom(spark.range(20_000_000), "id", 0.01);
    long hits = LongStream.range(-2_000_000, 0).filter(filter::mightContain).count();
    assertThat(hits).isBetween(15_000L, 20_000L + 4 * 141);
    assertThat(LongStream.range(0, 20_000_000).allMatch(filter::mightContain)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 300, 50_000})
  void aFilterIsSizedForTheDistinctKeys(int distinct) {
    Dataset<Row> keys = spark.range(500_000).selectExpr("id % " + distinct + " AS key");
    BloomFilter filter = SparkFilters.bloom(keys, "key", 0.001);
    assertThat(filter.shape().expectedKeys()).isBetween((long) distinct, 5 + distinct * 105L / 100);
    assertThat(filter).isEqualTo(sequential(filter.shape(), distinct));
  }

  @Test
  void aFewLocalCoresSendAFilterEach() {
    Shape shape = Shape.of(7_000_000, 0.01);
    SparkKeys keys = SparkKeys.of(spark.range(0, 7_000_000, 1, 8), "id");
    Work work =
        Work.of(
            spark,
            () ->
                assertThat(SparkFilters.bloom(keys, shape))
                    .isEqualTo(sequential(shape, 7_000_000)));
    assertThat(work.shuffledBytes.get()).isLessThan(shape.sizeInBytes() * 22 / 10);
  }

  @Test
  void theShuffleFollowsTheKeysAndNotThePartitions() {
    Shape shape = Shape.of(2_000_000, 0.01);
    Work many =
        Work.of(
            spark,
            () -> SparkFilters.bloom(SparkKeys.of(spark.range(0, 2_000_000, 1, 100), "id"), shape));
    Work one =
        Work.of(
            spark,
            () -> SparkFilters.bloom(SparkKeys.of(spark.range(0, 2_000_000, 1, 1), "id"), shape));
    assertThat(many.shuffledBytes.get()).isLessThan(9 * 2_000_000L);
    assertThat(one.shuffledBytes.get()).isLessThan(shape.sizeInBytes() * 11 / 10);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tinyint", "smallint", "int", "bigint"})
  void integersOfAnyWidthAreLongs(String type) {
    Dataset<Row> keys = spark.range(-100, 100).selectExpr("CAST(id AS " + type + ") AS key");
    BloomFilter filter = SparkFilters.bloom(keys, "key", 0.01);
    BloomFilter expected = BloomFilter.create(filter.shape());
    LongStream.range(-100, 100).forEach(expected::add);
    assertThat(filter).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"string", "binary"})
  void textIsItsBytes(String type) {
    Dataset<Row> keys =
        spark
            .range(300)
            .selectExpr("CAST(IF(id = 299, NULL, repeat('é例😀x', id)) AS " + type + ") AS key");
    Shape shape = Shape.of(300, 1e-6);
    BloomFilter expected = BloomFilter.create(shape);
    for (int i = 0; i < 299; i++) {
      expected.add("é例😀x".repeat(i).getBytes(UTF_8));
    }
    // After a sort, strings lie in pages of longs and not in byte arrays.
    for (Dataset<Row> input : List.of(keys, keys.sortWithinPartitions("key"), keys.distinct())) {
      assertThat(SparkFilters.bloom(SparkKeys.of(input, "key"), shape)).isEqualTo(expected);
    }
  }

  @Test
  void oneRowMayGiveMoreKeysThanAChunkHolds() {
    Dataset<Row> keys =
        spark.range(2).selectExpr("explode(sequence(id * 70000, id * 70000 + 69999)) AS key");
    Shape shape = Shape.of(140_000, 0.01);
    assertThat(SparkFilters.bloom(SparkKeys.of(keys, "key"), shape))
        .isEqualTo(sequential(shape, 140_000));
  }

  @Test
  void invalidUtf8KeepsItsBytes() {
    BloomFilter filter =
        SparkFilters.bloom(spark.sql("SELECT CAST(X'FF41' AS string) AS key"), "key", 1e-6);
    assertThat(filter.mightContain(new byte[] {-1, 'A'})).isTrue();
  }

  @Test
  void anInputWithoutKeysGivesAnEmptyFilter() {
    for (Dataset<?> input :
        List.of(
            spark.range(0),
            spark.range(0, 10, 1, 5).where("id < 0"),
            spark.range(10).selectExpr("CAST(NULL AS string) AS id"),
            spark.range(10).selectExpr("NULL AS id"))) {
      assertThat(SparkFilters.bloom(input, "id", 0.01)).isEqualTo(BloomFilter.create(0, 0.01));
    }
  }

  @Test
  void badArgumentsAreRefusedBeforeAnyJob() {
    Dataset<Row> rows = spark.range(5).selectExpr("id", "id / 2 AS half");
    Work.assertNoJobs(
        spark,
        () -> {
          assertThatIllegalArgumentException()
              .isThrownBy(() -> SparkFilters.bloom(rows, "id", 1.5))
              .withMessageContaining("1.5");
          assertThatIllegalArgumentException()
              .isThrownBy(() -> SparkFilters.bloom(rows, "half", 0.01))
              .withMessageContaining("DOUBLE");
          if (TestSpark.hasCollations()) {
            assertThatIllegalArgumentException()
                .isThrownBy(() -> SparkKeys.of(rows, expr("CAST(id AS string) COLLATE UTF8_LCASE")))
                .withMessageContaining("UTF8_LCASE");
          }
          assertThatIllegalArgumentException()
              .isThrownBy(
                  () ->
                      SparkFilters.bloom(SparkKeys.of(rows, "id"), Shape.of(10_000_000_000L, 0.01)))
              .withMessageContaining("-Xmx");
        });
  }
}
