package io.bloomfold.sparktest;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomfold.BitmapFilter;
import io.bloomfold.BloomFilter;
import io.bloomfold.ConcurrentBloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.spark.BloomJoin;
import io.bloomfold.spark.BloomfoldExtensions;
import io.bloomfold.spark.BloomfoldKryoRegistrator;
import io.bloomfold.spark.BroadcastFilter;
import io.bloomfold.spark.Dedup;
import io.bloomfold.spark.DedupState;
import io.bloomfold.spark.JoinOptions;
import io.bloomfold.spark.SparkFilters;
import io.bloomfold.spark.SparkKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Serialization, which a local master skips for broadcasts, and the limits that come with it. */
class ClusterTest {
  private static final String SERIALIZER = "spark.serializer";
  private static final String KRYO = "org.apache.spark.serializer.KryoSerializer";
  private static final String REQUIRED = "spark.kryo.registrationRequired";

  private static void assertOtherKindsAreBuiltAndJoined(SparkSession spark) {
    SparkKeys keys = SparkKeys.of(spark.range(0, 300_000, 1, 3), "id");
    CountingBloomFilter counting = SparkFilters.counting(keys, 0.01);
    assertThat(SparkFilters.removeAll(counting, keys)).isEqualTo(300_000);
    assertThat(counting.fill()).isZero();
    assertThat(SparkFilters.bitmap(keys).approximateCount()).isEqualTo(300_000);
    assertThat(SparkFilters.scalable(keys, 0.01).mightContain(299_999)).isTrue();
    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);
    BloomJoin join =
        BloomJoin.plan(
            spark.range(2_000_000),
            spark.range(0, 100_000, 100),
            List.of("id"),
            "inner",
            JoinOptions.defaults());
    assertThat(join.result().count()).isEqualTo(1000);
    assertThat(join.rowsProbed()).isEqualTo(2_000_000);
  }

  private static void assertOtherKindsArrive(SparkSession spark) {
    long[] keys = LongStream.range(0, 100_000).toArray();
    CountingBloomFilter counting = CountingBloomFilter.create(keys.length, 0.01);
    ScalableBloomFilter scalable = ScalableBloomFilter.create(100, 0.01);
    ConcurrentBloomFilter concurrent = ConcurrentBloomFilter.create(keys.length, 0.01);
    BitmapFilter bitmap = BitmapFilter.create();
    counting.addAll(keys);
    scalable.addAll(keys);
    concurrent.addAll(keys);
    bitmap.addAll(keys);
    List.of(counting, scalable, concurrent, bitmap)
        .forEach(filter -> assertExecutorsAnswerAlike(spark, filter));
  }

  private static void assertExecutorsAnswerAlike(SparkSession spark, Filter filter) {
    long expected = LongStream.range(-100_000, 100_000).filter(filter::mightContain).count();
    try (BroadcastFilter sent = SparkFilters.broadcast(spark, filter)) {
      assertThat(spark.range(-100_000, 100_000, 1, 4).where(sent.mightContain(col("id"))).count())
          .isEqualTo(expected)
          .isBetween(100_000L, 103_000L);
    }
  }

  private static void assertBuildAndBroadcast(SparkSession spark, Shape shape, int keys) {
    BloomFilter filter = SparkFilters.bloom(SparkKeys.of(spark.range(0, keys, 1, 3), "id"), shape);
    assertThat(filter).isEqualTo(BuildTest.sequential(shape, keys));
    assertExecutorsAnswerAlike(spark, filter);
  }

  /** The small result limit also splits the build's result. */
  @Tag("slow")
  @Test
  void javaSerializationWorksUnderASmallResultLimit() {
    SparkSession spark = TestSpark.cluster(1024, Map.of("spark.driver.maxResultSize", "1m"));
    assertBuildAndBroadcast(spark, Shape.of(3_000_000, 0.01), 3_000_000);
    DistinctTest.assertSameAsPlain(DistinctTest.numbers(spark, 1_200_000), true, "n");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> SparkFilters.bitmap(SparkKeys.of(spark.range(100_000), expr("xxhash64(id)"))))
        .withMessageContaining("spark.driver.maxResultSize");
  }

  @Test
  @Tag("slow")
  void kryoCarriesAHundredMegabytesWithNoRegistratorAndDefaultBuffers() {
    SparkSession spark =
        TestSpark.cluster(
            1024,
            Map.of(SERIALIZER, KRYO, "spark.sql.extensions", BloomfoldExtensions.class.getName()));
    assertBuildAndBroadcast(spark, Shape.ofBlocks(80_000_000, 3_200_000, 1), 2_000_000);
    assertOtherKindsArrive(spark);
    AutoQuery.run(
            Shop.open(AutoQuery.forSmallTables(spark)),
            "SELECT * FROM sales JOIN orders ON string(s_order) = string(o_id) JOIN customers ON"
                + " o_customer = c_id WHERE c_city = 1")
        .filters("s_order", "o_customer");
  }

  @Tag("slow")
  @Test
  void kryoWorksWithRegistrationRequired(@TempDir Path folder) throws IOException {
    SparkSession spark =
        TestSpark.cluster(
            1024,
            Map.of(
                SERIALIZER,
                KRYO,
                REQUIRED,
                "true",
                "spark.kryo.registrator",
                BloomfoldKryoRegistrator.class.getName(),
                "spark.driver.maxResultSize",
                "1m",
                "spark.bloomfold.maxBroadcastBytes",
                "10k"));
    assertExecutorsAnswerAlike(spark, SparkFilters.bloom(spark.range(100_000), "id", 0.01));
    assertOtherKindsArrive(spark);

    Dataset<Row> numbers =
        DistinctTest.numbers(spark, 200_000)
            .selectExpr("id", "IF(id % 999 = 0, NULL, sha2(string(n), 256)) AS n");
    DistinctTest.assertSameAsPlain(numbers, true, "n");
    assertThat(
            TestSpark.Work.of(spark, () -> Dedup.distinct(numbers, "n").count())
                .shuffledBytes
                .get())
        .isLessThan(
            TestSpark.Work.of(spark, () -> numbers.dropDuplicates("n").count()).shuffledBytes.get()
                / 3);
    assertOtherKindsAreBuiltAndJoined(spark);
    DedupState state = DedupState.exact(spark, folder + "/state");
    state.writeNewRows(
        spark.range(60_000).toDF(), folder + "/first", (rows, directory) -> rows.count());
    state.compact();
    state.writeNewRows(
        spark.range(90_000).toDF(),
        folder + "/second",
        (rows, directory) -> assertThat(rows.count()).isEqualTo(30_000));
  }

  @Test
  void requiredRegistrationWithoutTheRegistratorFailsABroadcastButNotADedup(@TempDir Path folder)
      throws IOException {
    SparkSession spark =
        TestSpark.with(Map.of("spark.master", "local[2]", SERIALIZER, KRYO, REQUIRED, "true"));
    assertThatThrownBy(() -> SparkFilters.broadcast(spark, BloomFilter.create(1, 0.01)))
        .hasMessageContaining("BloomfoldKryoRegistrator");
    DistinctTest.assertSameAsPlain(DistinctTest.numbers(spark, 1000), true, "n");
    DedupState state = DedupState.exact(spark, folder + "/state");
    state.seed(spark.range(600).toDF());
    state.compact();
    assertThat(state.newRows(spark.range(900).toDF()).count()).isEqualTo(300);

    spark.conf().set("spark.bloomfold.fallback", true);
    Dataset<Row> fresh = Dedup.newRows(spark.range(900), spark.range(600));
    assertThat(Logged.during(() -> assertThat(fresh.count()).isEqualTo(300)))
        .contains("failed at the first pass of a dedup");
  }

  @Tag("large")
  @Test
  void threeGibibytesAreBroadcast() {
    SparkSession spark =
        TestSpark.cluster(
            9000, Map.of("spark.master", "local-cluster[1,2,9000]", SERIALIZER, KRYO));
    assertExecutorsAnswerAlike(
        spark, BuildTest.sequential(Shape.ofBlocks(1, 3L << 25, 1), 30_000_000));
  }
}
