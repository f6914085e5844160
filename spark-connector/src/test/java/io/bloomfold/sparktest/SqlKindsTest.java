package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomfold.BitmapFilter;
import io.bloomfold.BloomFilter;
import io.bloomfold.ConcurrentBloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.OverflowPolicy;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.internal.FilterBytes;
import io.bloomfold.spark.BloomfoldExtensions;
import io.bloomfold.sparktest.TestSpark.Work;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of filter in SQL, with the core's sequential calls as the oracle. */
class SqlKindsTest {
  /** Each of 20,000 keys twice. */
  private static final long[] KEYS = LongStream.range(0, 40_000).map(id -> id / 2).toArray();

  private final SparkSession spark = TestSpark.local();
  @TempDir private Path folder;

  SqlKindsTest() {
    BloomfoldExtensions.register(spark);
    spark.range(0, 40_000, 1, 5).selectExpr("id div 2 AS id").createOrReplaceTempView("ids");
  }

  private Filter filter(String call) {
    return FilterBytes.read(spark.sql("SELECT " + call).first().getAs(0));
  }

  private String saved(Filter filter) throws IOException {
    Path file = folder.resolve("filter");
    filter.save(file);
    return "'" + file + "'";
  }

  /** Partitions send filters for the small shape, and values for the large one. */
  @ParameterizedTest
  @ValueSource(longs = {20_000, 1_000_000})
  void eachKindIsBuiltAndAddedTo(long expected) throws IOException {
    Shape shape = Shape.of(expected, 0.01);
    String size = "expected_keys => " + expected;
    check(BloomFilter.create(shape), BloomFilter::addAll, size);
    check(
        ConcurrentBloomFilter.create(shape),
        ConcurrentBloomFilter::addAll,
        size + ", kind => 'concurrent'");
    check(
        CountingBloomFilter.create(shape, 8, OverflowPolicy.THROW),
        CountingBloomFilter::addAll,
        size + ", KIND => 'Counting', counter_bits => 8, on_overflow => 'throw'");
    check(
        ScalableBloomFilter.builder(expected, 0.02).parts(3).build(),
        ScalableBloomFilter::addAll,
        expected + ", 0.02, kind => 'scalable', parts => 3");
    check(BitmapFilter.create(), BitmapFilter::addAll, "kind => 'bitmap'");
  }

  private <F extends Filter> void check(F expected, BiConsumer<F, long[]> add, String options)
      throws IOException {
    add.accept(expected, KEYS);
    assertThat(filter("bloomfold_build(id, " + options + ") FROM ids")).isEqualTo(expected);
    String file = saved(expected);
    assertThat(filter("bloomfold_add(" + file + ", id) FROM ids WHERE id < 0")).isEqualTo(expected);
    add.accept(expected, LongStream.of(KEYS).map(id -> id + 15_000).toArray());
    for (String first :
        new String[] {file, "(SELECT bloomfold_build(id, " + options + ") FROM ids)"}) {
      assertThat(filter("bloomfold_add(" + first + ", id + 15000) FROM ids")).isEqualTo(expected);
    }
  }

  @Test
  void aCountingFilterFitsItsDistinctKeysAndCountsEachRow() {
    CountingBloomFilter expected = CountingBloomFilter.create(20_000, 0.01);
    expected.addAll(KEYS);
    assertThat(filter("bloomfold_build(id, kind => 'counting') FROM ids")).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(longs = {5000, 1_000_000})
  void keysAreRemovedAllOrNone(long size) throws IOException {
    CountingBloomFilter expected = CountingBloomFilter.create(size, 0.01);
    expected.addAll(KEYS);
    String file = saved(expected);
    expected.removeAll(LongStream.of(KEYS).filter(id -> id % 4 > 0).toArray());
    assertThat(filter("bloomfold_remove(" + file + ", id) FROM ids WHERE id % 4 > 0"))
        .isEqualTo(expected);
    assertThatThrownBy(() -> filter("bloomfold_remove(" + file + ", id + 1000) FROM ids"))
        .hasMessageContaining("nothing was removed");
    assertThatThrownBy(
            () -> filter("bloomfold_remove((SELECT bloomfold_build(id) FROM ids), id) FROM ids"))
        .hasMessageContaining("this is a plain one");
  }

  /** More than 128 groups make Spark sort and spill its buffers. */
  @Test
  void eachGroupChangesItsOwnFilter() {
    String build =
        "SELECT id % 150 AS g, bloomfold_build(id, 200, kind => 'counting') AS f FROM ids ";
    assertThat(
            spark
                .sql(
                    "SELECT g, bloomfold_remove(f, id) FROM ("
                        + build
                        + "GROUP BY 1) LEFT JOIN"
                        + " (SELECT * FROM ids WHERE id >= 150 AND id % 150 > 0) ON g = id % 150 GROUP BY g, f")
                .selectExpr("g", "hash(*)")
                .collectAsList())
        .containsExactlyInAnyOrderElementsOf(
            spark
                .sql(build + "WHERE id < 150 OR id % 150 = 0 GROUP BY 1")
                .selectExpr("g", "hash(*)")
                .collectAsList());
    assertThat(spark.sql("SELECT bloomfold_add(NULL, id) FROM ids").first().isNullAt(0)).isTrue();
  }

  /** Spark rewrites these queries, and then takes each aggregate's result for no rows. */
  @Test
  void anEmptyGroupKeepsItsFilter() throws IOException {
    BloomFilter some = BuildTest.sequential(Shape.of(10, 0.01), 10);
    Map<String, Filter> calls =
        Map.of(
            "bloomfold_build(id)",
            BloomFilter.create(0, 0.01),
            "bloomfold_add(" + saved(some) + ", id)",
            some);
    calls.forEach(
        (call, expected) -> {
          assertThat(
                  filter(
                      call
                          + ", count(DISTINCT id % 2), count(DISTINCT id % 3) FROM ids WHERE id < 0"))
              .isEqualTo(expected);
          assertThat(filter("(SELECT " + call + " FROM ids WHERE id = g) FROM VALUES (-1) AS t(g)"))
              .isEqualTo(expected);
        });
  }

  @Test
  void aFilterDescribesItself() throws IOException {
    CountingBloomFilter filter = CountingBloomFilter.create(4000, 0.02);
    filter.addAll(KEYS);
    assertThat(filter.stuckCounters()).isPositive();
    assertThat(spark.sql("SELECT bloomfold_info(" + saved(filter) + ")").first().getStruct(0))
        .isEqualTo(
            RowFactory.create(
                "counting",
                filter.sizeInBytes(),
                filter.approximateCount(),
                0.02,
                filter.expectedFpp(),
                4,
                "stick",
                filter.stuckCounters()));
    assertThat(
            spark
                .sql(
                    "SELECT bloomfold_info(bloomfold_build(id, fpp => 0.1, keys_per_row => 9)).fpp FROM ids")
                .first()
                .getDouble(0))
        .isEqualTo(Shape.ratePerKey(0.1, 9));
  }

  @Test
  void badOptionsAreRefusedBeforeAnyJob() throws IOException {
    String ids = saved(BuildTest.sequential(Shape.of(10, 0.01), 10));
    Map<String, String> causes =
        Map.of(
            "build(id, kind => 'cuckoo')",
            "kind must be one of [plain, counting",
            "build(id, counter_bits => 8)",
            "need the kind counting",
            "build(id, bits => 8)",
            "bits is not an option",
            "build(id, 10, expected_keys => 10)",
            "given twice",
            "build(id, 10, 0.1, 'counting')",
            "argument 4",
            "build(id, fpp => 'low')",
            "fpp must be a number",
            "build(id, kind => 'counting', counter_bits => 5)",
            "4, 8 or 16",
            "build(string(id), kind => 'bitmap')",
            "integer keys",
            "add(" + ids + ", string(id))",
            "never match",
            "add(" + ids + ", key => id)",
            "by position");
    Work.assertNoJobs(
        spark,
        () ->
            causes.forEach(
                (call, cause) ->
                    assertThatThrownBy(() -> spark.sql("SELECT bloomfold_" + call + " FROM ids"))
                        .hasMessageContaining(cause)));
  }
}
