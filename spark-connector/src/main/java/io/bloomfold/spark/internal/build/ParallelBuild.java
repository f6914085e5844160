package io.bloomfold.spark.internal.build;

import io.bloomfold.BloomFilter;
import io.bloomfold.KeyType;
import io.bloomfold.Shape;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.table.BlockArray;
import io.bloomfold.internal.table.Slice;
import io.bloomfold.spark.internal.guard.Limits;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;

/**
 * Runs a build: partitions emit pieces, reducers OR them, and the driver receives each slice once.
 * OR does not care about order or repetition, so the bits are those of a sequential build under any
 * partitioning, retry or speculation.
 */
public final class ParallelBuild {
  /** A reducer sets bits at random in its shard, which is quick while that fits in cache. */
  private static final long LARGEST_SHARD = 16 << 20;

  /** The driver fetches a filter in waves, to hold little more than the one copy. */
  private static final long SMALLEST_WAVE = 64 << 20;

  private static final int WAVES = 16;

  private ParallelBuild() {}

  public static BloomFilter plain(JavaRDD<long[]> values, Shape shape, KeyType keyType) {
    BlockArray.requireRoom(shape.blocks());
    SparkContext context = values.context();
    long size = shape.sizeInBytes();
    long waveBytes = Math.min(Math.max(SMALLEST_WAVE, size / WAVES), Limits.resultBytes(context));
    if (waveBytes < Math.min(size, Slice.BYTES)) {
      throw new IllegalArgumentException(
          "a filter of "
              + size
              + " bytes cannot reach the driver; raise spark.driver.maxResultSize to at least 1m");
    }
    long shardBytes =
        Math.min(size / context.defaultParallelism(), Math.min(LARGEST_SHARD, waveBytes));
    Shards shards =
        new Shards(shape, (int) Math.max(1, Long.highestOneBit(shardBytes / Slice.BYTES)));
    JavaRDD<long[]> slices =
        values
            .mapPartitionsToPair(chunks -> shards.emit(chunks, Limits.taskBytes()))
            .partitionBy(new HashPartitioner(shards.count()))
            .mapPartitionsWithIndex(shards::merge, false);

    BlockArray array = new BlockArray(shape.blocks());
    boolean empty = true;
    int perWave = (int) Math.max(1, waveBytes / Slice.BYTES / shards.slicesPerShard());
    for (int first = 0; first < shards.count(); first += perWave) {
      int[] wave = IntStream.range(first, Math.min(shards.count(), first + perWave)).toArray();
      for (List<long[]> shard : slices.collectPartitions(wave)) {
        for (long[] piece : shard) {
          array.update((int) piece[0], Shards.sliceOf(piece), Slice::or);
          empty = false;
        }
      }
    }
    return Access.get().plain(shape, empty ? KeyType.NONE : keyType, array);
  }
}
