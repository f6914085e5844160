package io.bloomfold.sparktest;

import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.Shape;
import io.bloomfold.spark.Dedup;
import io.bloomfold.spark.DedupState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Dedups with a filter that is larger than the heap of the driver and of each executor. The driver
 * is a process of its own, which runs {@link #main}.
 */
class ShardedTest {
  private static final int HEAP_MEGABYTES = 160;
  private static final long HEAP_BYTES = (long) HEAP_MEGABYTES << 20;

  @TempDir private Path folder;

  public static void main(String[] arguments) throws IOException {
    assertThat(Runtime.getRuntime().maxMemory()).isLessThanOrEqualTo(HEAP_BYTES);
    // Spark's fixed reserve, and its buffers, are meant for larger heaps.
    SparkSession spark =
        TestSpark.cluster(
            HEAP_MEGABYTES,
            Map.of(
                "spark.testing.reservedMemory", "" + (50 << 20),
                "spark.executor.cores", "1",
                "spark.reducer.maxSizeInFlight", "4m",
                "spark.network.maxRemoteBlockSizeFetchToMem", "16m",
                "spark.memory.fraction", "0.4",
                "spark.task.maxFailures", "1"));
    try {
      if (arguments[0].equals("state")) {
        state(spark, arguments[1]);
      } else {
        distinct(spark);
      }
    } finally {
      spark.stop();
    }
    System.exit(0);
  }

  private static void state(SparkSession spark, String folder) throws IOException {
    DedupState approximate = DedupState.approximate(spark, folder + "/approximate", 1e-9);
    assertThat(newIds(approximate, spark.range(0, 24_000_000, 1, 8), folder + "/1"))
        .isEqualTo(24_000_000);
    assertThat(approximate.sizeInBytes()).isGreaterThan(HEAP_BYTES);
    assertThat(newIds(approximate, spark.range(23_000_000, 24_500_000), folder + "/2"))
        .isEqualTo(500_000);

    DedupState exact = DedupState.exact(spark, folder + "/exact");
    Column url = expr("concat('https://example.org/', sha2(string(id), 256))");
    assertThat(newIds(exact, spark.range(0, 2_500_000, 1, 4).select(url), folder + "/3"))
        .isEqualTo(2_500_000);
    assertThat(exact.sizeInBytes()).isGreaterThan(HEAP_BYTES);
    assertThat(newIds(exact, spark.range(2_400_000, 2_550_000).select(url), folder + "/4"))
        .isEqualTo(50_000);
  }

  private static long newIds(DedupState state, Dataset<?> batch, String output) throws IOException {
    AtomicLong count = new AtomicLong();
    state.writeNewRows(batch.toDF(), output, (rows, directory) -> count.set(rows.count()));
    return count.get();
  }

  private static void distinct(SparkSession spark) {
    long repeated = 92_000_000;
    long keys = repeated + 84_000_000;
    assertThat(Shape.of(repeated, 0.002).sizeInBytes()).isGreaterThan(HEAP_BYTES);
    spark.conf().set("spark.sql.shuffle.partitions", 256);
    spark.conf().set("spark.sql.adaptive.enabled", false);
    Dataset<Row> ids =
        spark.range(0, keys + repeated, 1, 256).selectExpr("id % " + keys + " AS id");
    Dataset<Row> unique = Dedup.distinct(ids, "id");
    assertThat(Dedups.of(unique)).hasSize(1);
    assertThat(unique.selectExpr("count(*)", "sum(id)").first())
        .isEqualTo(RowFactory.create(keys, keys * (keys - 1) / 2));
  }

  private void assertPasses(String job) throws Exception {
    assertThat(
            Fork.run(
                ShardedTest.class,
                List.of("-Xmx" + HEAP_MEGABYTES + "m"),
                folder,
                job,
                folder.toString()))
        .as(Files.readString(folder.resolve("log")))
        .isZero();
  }

  @Tag("large")
  @Test
  void aStateOutgrowsEveryHeap() throws Exception {
    assertPasses("state");
  }

  @Tag("large")
  @Test
  void theRepeatsOfADistinctOutgrowEveryHeap() throws Exception {
    assertPasses("distinct");
  }
}
