package io.bloomfold.sparktest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.CountingBloomFilter;
import io.bloomfold.OverflowPolicy;
import io.bloomfold.spark.Dedup;
import io.bloomfold.spark.DedupState;
import io.bloomfold.spark.SparkFilters;
import io.bloomfold.spark.SparkKeys;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Executors die without warning, with their cached blocks, their shuffle files and a running task.
 */
@Tag("large")
class KilledExecutorTest {
  private final SparkSession spark =
      TestSpark.cluster(
          1024, Map.of("spark.shuffle.io.maxRetries", "0", "spark.task.maxFailures", "8"));

  /** Kills an executor as the third task of each of some stages starts, counted from 0. */
  private static final class Killer extends SparkListener {
    private final List<Integer> stagesToHit;
    private final List<Integer> stages = new ArrayList<>();
    private final AtomicInteger kills = new AtomicInteger();

    Killer(Integer... stagesToHit) {
      this.stagesToHit = List.of(stagesToHit);
    }

    @Override
    public void onTaskStart(SparkListenerTaskStart task) {
      if (task.taskInfo().index() >= 2 && !stages.contains(task.stageId())) {
        if (stagesToHit.contains(stages.size())) {
          String executor = "--executor-id " + task.taskInfo().executorId() + " ";
          ProcessHandle.current()
              .children()
              .filter(child -> commandOf(child).contains(executor))
              .forEach(child -> kills.addAndGet(child.destroyForcibly() ? 1 : 0));
        }
        stages.add(task.stageId());
      }
    }

    /** The JDK cuts a command with so long a class path short. */
    private static String commandOf(ProcessHandle process) {
      try {
        return new String(
            new ProcessBuilder("ps", "-ww", "-o", "args=", "-p", "" + process.pid())
                .start()
                .getInputStream()
                .readAllBytes(),
            UTF_8);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private void assertSurvives(Killer killer, Runnable checkedJob) {
    spark.sparkContext().addSparkListener(killer);
    TestSpark.Work work = TestSpark.Work.of(spark, checkedJob);
    spark.sparkContext().removeSparkListener(killer);
    assertThat(killer.kills).hasValue(killer.stagesToHit.size());
    assertThat(work.failedTasks.get()).isPositive();
  }

  @Test
  void aCountingBuildCountsEachKeyOnce() {
    SparkKeys keys = SparkKeys.of(spark.range(0, 6_000_000, 1, 12), "id");
    assertSurvives(
        new Killer(0, 2),
        () -> {
          CountingBloomFilter built = SparkFilters.counting(keys, 0.01);
          CountingBloomFilter expected =
              CountingBloomFilter.create(built.shape(), 4, OverflowPolicy.STICK);
          expected.addAll(LongStream.range(0, 6_000_000).toArray());
          assertThat(built).isEqualTo(expected);
        });
  }

  @Test
  void aDistinctGivesThePlainRows() {
    Dataset<Row> urls = urls(0, 1_100_000, 1_000_000);
    Row expected = digest(urls.distinct());
    assertSurvives(
        new Killer(1, 3),
        () -> assertThat(digest(Dedup.distinct(urls, "url"))).isEqualTo(expected));
  }

  /** The passes must agree on the suspects, whichever tasks ran again. */
  @Test
  void aDistinctOfShuffledRowsGivesThePlainRows() {
    Dataset<Row> urls = urls(0, 1_100_000, 1_000_000).repartition(6);
    Row expected = digest(urls.distinct());
    assertSurvives(
        new Killer(1, 4),
        () -> assertThat(digest(Dedup.distinct(urls, "url"))).isEqualTo(expected));
  }

  @Test
  void aStateOutputsAndRecordsEachUrlOnce(@TempDir Path folder) {
    DedupState state = DedupState.exact(spark, folder + "/state");
    Dataset<Row> first = urls(0, 330_000, 300_000);
    Dataset<Row> second = urls(200_000, 400_000, 400_000);
    assertSurvives(new Killer(2, 3), () -> run(state, first, folder + "/first"));
    run(state, second, folder + "/second");
    assertThat(digest(spark.read().parquet(folder + "/first"))).isEqualTo(digest(first.distinct()));
    assertThat(digest(spark.read().parquet(folder + "/second")))
        .isEqualTo(digest(second.except(first)));
  }

  private static void run(DedupState state, Dataset<Row> batch, String output) {
    try {
      state.writeNewRows(batch, output, (rows, directory) -> rows.write().parquet(directory));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Dataset<Row> urls(long from, long to, long distinct) {
    return spark
        .range(from, to, 1, 12)
        .selectExpr("concat('https://example.org/', id % " + distinct + ") AS url");
  }

  private static Row digest(Dataset<Row> urls) {
    return urls.selectExpr("count(*)", "bit_xor(xxhash64(url))").first();
  }
}
