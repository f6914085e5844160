package io.bloomfold.spark.internal.state;

import io.bloomfold.KeyType;
import io.bloomfold.spark.internal.build.KeyRdd;
import io.bloomfold.spark.internal.build.MemoryLimits;
import io.bloomfold.spark.internal.input.Repeatability;
import io.bloomfold.spark.internal.input.Snapshot;
import io.bloomfold.spark.internal.probe.Utf8Hash;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shuffle.FilteredIterator;
import io.bloomfold.spark.internal.shuffle.PortionIterator;
import io.bloomfold.spark.internal.shuffle.ShuffleBuffers;
import io.bloomfold.spark.internal.shuffle.Shuffles;
import io.bloomfold.spark.internal.state.KeyScan.Totals;
import io.bloomfold.spark.internal.urls.UrlNormalizer;
import java.io.IOException;
import java.io.Serializable;
import java.nio.IntBuffer;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Function1;

/**
 * A run's input, which is read twice. The first read caches its keys with their rows' numbers. The
 * second keeps the rows whose numbers the shards sent back, so rows themselves are never shuffled.
 */
final class Batch implements AutoCloseable {
  private final Dataset<Row> dataset;
  private final KeyColumns key;
  private final JavaRDD<InternalRow> rows;
  private final JavaPairRDD<byte[], byte[]> scanned;
  private final List<Totals> totals;

  Batch(Dataset<Row> given, KeyColumns key, @Nullable UrlNormalizer rules, boolean exact)
      throws IOException {
    // Row numbers need the same order on both reads, which a shuffle does not give.
    this.dataset = new Repeatability(given).isPlainScan() ? given : Snapshot.checkpointed(given);
    this.key = key;
    JavaRDD<InternalRow> all = Plans.rows(dataset);
    this.rows =
        all.getNumPartitions() > 0
            ? all
            : JavaSparkContext.fromSparkContext(all.context()).parallelize(List.of(), 1);
    this.scanned =
        rows.mapPartitionsToPair(partition -> new KeyScan(partition, key, rules, exact))
            .persist(StorageLevel.MEMORY_AND_DISK());
    List<byte[]> last = scanned.values().glom().map(each -> each.get(each.size() - 1)).collect();
    this.totals = Json.read(last, Totals.class);
  }

  long total(ToLongFunction<Totals> which) {
    return totals.stream().mapToLong(which).sum();
  }

  /** Names the batch's keys, whatever their order and their files. */
  String identity() {
    return total(Totals::rows) + "-" + HexFormat.of().toHexDigits(total(Totals::content));
  }

  SparkContext context() {
    return rows.context();
  }

  int partitions() {
    return totals.size();
  }

  long distinctBound() {
    return new KeyRdd(scanned.keys().map(Entries::hashes), KeyType.BYTES).stats().distinctBound();
  }

  /** Sends the keys to 2^bits shards. */
  JavaRDD<byte[]> toShards(int bits) {
    // Each shard should get about 4 KiB at a time, so that the shuffle's framing costs little.
    int portionBytes =
        (int)
            Math.min(Math.max(1 << 20, 4096L << bits), MemoryLimits.shardTaskBytes(rows.context()));
    return Shuffles.send(
        scanned
            .keys()
            .mapPartitionsToPair(
                chunks ->
                    new PortionIterator<>(
                        chunks, rest -> Entries.byShard(rest, bits, portionBytes))),
        1 << bits);
  }

  /**
   * Returns the rows without a key, and those whose numbers the shards' answers give. Reading them
   * fails if a partition differs from its first read.
   */
  Dataset<Row> keep(JavaRDD<byte[]> answers) {
    int count = partitions();
    Function1<Object, Object> hasRows =
        (Function1<Object, Object> & Serializable) index -> (int) index < count;
    JavaRDD<IntBuffer> numbers =
        answers
            .wrapRDD(PartitionPruningRDD.create(answers.rdd(), hasRows))
            .map(answer -> ShuffleBuffers.wrap(answer).asIntBuffer());
    KeyColumns columns = key;
    long[] digests = totals.stream().mapToLong(Totals::digest).toArray();

    return Plans.withRows(
        dataset,
        rows.zipPartitions(
            numbers.mapPartitionsWithIndex(
                (index, partition) -> List.of(new Kept(partition, digests[index])).iterator(),
                false),
            (partition, kept) -> kept.next().of(partition, columns)));
  }

  @Override
  public void close() {
    scanned.unpersist(false);
  }

  /** Picks one partition's rows. */
  private static final class Kept {
    private final BitSet numbers = new BitSet();
    private final long expectedDigest;
    private long digest;
    private int row;

    Kept(Iterator<IntBuffer> answers, long expectedDigest) {
      this.expectedDigest = expectedDigest;
      answers.forEachRemaining(
          answer -> {
            while (answer.hasRemaining()) {
              numbers.set(answer.get());
            }
          });
    }

    Iterator<InternalRow> of(Iterator<InternalRow> rows, KeyColumns columns) {
      return new FilteredIterator<>(
          rows,
          next -> {
            UTF8String key = columns.of(next);
            digest = KeyScan.digest(digest, key == null ? 0 : Utf8Hash.of(key));
            return numbers.get(row++) || key == null;
          },
          () -> {
            if (digest != expectedDigest) {
              throw new IllegalStateException(
                  "the input changed during the run; run again when it is complete");
            }
          });
    }
  }
}
