package io.bloomfold.spark.internal.state;

import static java.util.Objects.requireNonNull;

import io.bloomfold.KeyType;
import io.bloomfold.hadoop.internal.state.KeyRules;
import io.bloomfold.hadoop.internal.state.ShardReport;
import io.bloomfold.hadoop.internal.state.ShardTask;
import io.bloomfold.hadoop.internal.state.StateBatch;
import io.bloomfold.hadoop.internal.state.StateBatch.Totals;
import io.bloomfold.hadoop.internal.state.keys.KeyTable;
import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import io.bloomfold.hadoop.internal.state.model.Settings;
import io.bloomfold.internal.urls.RuleSet;
import io.bloomfold.spark.internal.dedup.RowPass;
import io.bloomfold.spark.internal.input.SecondRead;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shuffle.PortionIterator;
import io.bloomfold.spark.internal.shuffle.Serialized;
import io.bloomfold.spark.internal.shuffle.ShuffleBuffers;
import io.bloomfold.spark.internal.shuffle.Shuffles;
import java.io.IOException;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * A run's input, which is read twice. The first read caches its keys with their rows' numbers. The
 * state's shards judge them and send back the numbers to keep, and a {@link RowPass} keeps those.
 */
public final class SparkBatch implements StateBatch {
  private final Dataset<Row> given;
  private final KeyColumns key;
  private final KeyRules rules;
  private final Use use;
  private final SparkEngine engine;
  private @Nullable Scan scan;
  private @Nullable JavaRDD<byte[]> answers;
  private boolean withKeyless = true;

  /** What becomes of the chosen rows. */
  public enum Use {
    /** Nothing, so the batch is read once. */
    KEYS_ONLY,
    /** They are written before the batch is closed. */
    WRITTEN,
    /** The caller gets them, and may read them at any time. */
    RETURNED
  }

  /** The first read, with the totals of each partition. */
  private record Scan(
      Dataset<Row> dataset,
      JavaRDD<InternalRow> rows,
      JavaPairRDD<byte[], byte[]> keys,
      List<KeyScan.Tally> tallies) {}

  /** Takes the named columns as the key, or all of them. */
  public SparkBatch(
      Dataset<Row> given, String[] columns, KeyRules rules, Use use, SparkEngine engine) {
    this.given = given;
    this.key = new KeyColumns(given, columns);
    this.rules = rules;
    this.use = use;
    this.engine = engine;
    if (!rules.urlRules().equals(Settings.NO_RULES) && !key.isOneString()) {
      throw new IllegalArgumentException(
          "URL rules need one key column of strings, but the key is " + key.keyType());
    } else if (given.isStreaming()) {
      throw new IllegalArgumentException("a stream cannot be a batch; call this from foreachBatch");
    }
  }

  public SparkEngine engine() {
    return engine;
  }

  @Override
  public KeyRules rules() {
    return rules;
  }

  @Override
  public KeyType keyType() {
    return key.keyType();
  }

  @Override
  public List<String> keyNames() {
    return key.names();
  }

  @Override
  public Totals read(Settings settings) throws IOException {
    // Row numbers need the same order on both reads, which a shuffle does not give.
    Dataset<Row> dataset = use == Use.KEYS_ONLY ? given : SecondRead.inOneOrder(given);
    JavaRDD<InternalRow> all = Plans.rows(dataset);
    JavaRDD<InternalRow> rows =
        all.getNumPartitions() > 0
            ? all
            : JavaSparkContext.fromSparkContext(all.context()).parallelize(List.of(), 1);
    KeyColumns columns = key;
    RuleSet urls =
        settings.urlRules().equals(Settings.NO_RULES) ? null : RuleSet.parse(settings.urlRules());
    DataType[] types =
        Stream.of(dataset.schema().fields()).map(StructField::dataType).toArray(DataType[]::new);
    JavaPairRDD<byte[], byte[]> keys =
        rows.mapPartitionsToPair(
                partition -> new KeyScan(partition, columns, types, urls, settings))
            .persist(StorageLevel.MEMORY_AND_DISK());
    List<byte[]> tallies = keys.values().filter(tally -> tally.length > 0).collect();
    scan = new Scan(dataset, rows, keys, Serialized.read(tallies, KeyScan.Tally.class));
    return scan.tallies.stream().map(KeyScan.Tally::totals).reduce(Totals::plus).orElseThrow();
  }

  @Override
  public ShardReport decide(List<ShardTask> tasks, StateFiles files) throws IOException {
    int partitions = use == Use.KEYS_ONLY ? 0 : requireNonNull(scan).tallies.size();
    SparkEngine.StateLocation place = engine.place(files);
    JavaRDD<Tuple2<Integer, byte[]>> decided =
        engine
            .spread(tasks)
            .zipPartitions(
                toShards(tasks.get(0).range().bits()),
                (task, chunks) ->
                    answer(
                        Serialized.read(task.next(), ShardTask.class), chunks, partitions, place));
    answers = Shuffles.send(JavaPairRDD.fromJavaRDD(decided), partitions + 1);
    return ShardReport.sum(
        Serialized.read(answers.collectPartitions(new int[] {partitions})[0], ShardReport.class));
  }

  @Override
  public void dropKeyless() {
    withKeyless = false;
  }

  /**
   * Returns the first row of each key that was chosen, and the rows without a key unless dropped.
   */
  public Dataset<Row> chosen() {
    Scan first = requireNonNull(scan);
    KeyColumns columns = key;
    long[] expected =
        first.tallies.stream()
            .flatMapToLong(tally -> LongStream.of(tally.totals().rows(), tally.checksum()))
            .toArray();
    JavaRDD<long[]> numbers =
        Shuffles.range(requireNonNull(answers), 0, first.tallies.size()).map(SparkBatch::numbers);
    RowPass second =
        new RowPass(
            first.rows, row -> KeyScan.term(columns, row), expected, (partition, rows) -> {});
    return Plans.withRows(first.dataset, second.run(numbers, true, withKeyless));
  }

  private static long[] numbers(byte[] answer) {
    IntBuffer numbers = ShuffleBuffers.wrap(answer).asIntBuffer();
    long[] positions = new long[numbers.remaining()];
    Arrays.setAll(positions, numbers::get);
    return positions;
  }

  @Override
  public void close() throws IOException {
    if (scan != null) {
      scan.keys.unpersist(false);
      if (use == Use.WRITTEN
          && !scan.dataset.equals(given)
          && Plans.of(scan.dataset) instanceof LogicalRDD copy) {
        // A stream would otherwise hold each batch until the driver collects its garbage.
        copy.rdd().context().unpersistRDD(copy.rdd().id(), false);
        if (copy.rdd().getCheckpointFile().isDefined()) {
          Path files = new Path(copy.rdd().getCheckpointFile().get());
          files.getFileSystem(copy.rdd().context().hadoopConfiguration()).delete(files, true);
        }
      }
    }
  }

  /** Sends the keys to 2^bits shards. */
  private JavaRDD<byte[]> toShards(int bits) {
    // Each shard should get about 4 KiB at a time, so that the shuffle's framing costs little.
    int portionBytes = (int) Math.min(Math.max(1 << 20, 4096L << bits), engine.taskBytes());
    return Shuffles.send(
        requireNonNull(scan)
            .keys
            .keys()
            .mapPartitionsToPair(
                chunks ->
                    new PortionIterator<>(
                        chunks, rest -> Entries.byShard(rest, bits, portionBytes))),
        1 << bits);
  }

  /**
   * Runs a task. It answers each partition of the batch with the numbers of its chosen rows, and
   * sends its report to one more partition after those.
   */
  private static Iterator<Tuple2<Integer, byte[]>> answer(
      ShardTask task, Iterator<byte[]> chunks, int partitions, SparkEngine.StateLocation place)
      throws IOException {
    KeyTable keys = new KeyTable();
    chunks.forEachRemaining(chunk -> Entries.readInto(keys, chunk));
    ShuffleBuffers answers = new ShuffleBuffers(partitions + 1, keys.size() * Integer.BYTES);
    LongConsumer chosen =
        origin ->
            answers.withRoom((int) (origin >>> Integer.SIZE), Integer.BYTES).putInt((int) origin);
    byte[] report =
        Serialized.write(
            task.run(keys, partitions == 0 ? origin -> {} : chosen, place.root(), place.conf()));
    answers.withRoom(partitions, report.length).put(report);
    return answers.records();
  }
}
