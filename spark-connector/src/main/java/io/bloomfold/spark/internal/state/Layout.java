package io.bloomfold.spark.internal.state;

import io.bloomfold.Shape;
import io.bloomfold.hadoop.internal.state.HashRange;
import io.bloomfold.hadoop.internal.state.Settings;
import io.bloomfold.hadoop.internal.state.State.FilterStage;
import io.bloomfold.internal.sizing.RateModel;
import io.bloomfold.spark.internal.build.MemoryLimits;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;

/**
 * How a job is cut into tasks, and which of the filter's stages takes its keys. Each filter stage
 * is about as large as all before it, and stricter, so that the stages' rates sum to less than the
 * state's.
 *
 * @param bits there are 2^bits tasks, each with whole shards of the filter's last stage
 */
record Layout(int bits, List<FilterStage> stages) implements Serializable {
  private static final long LEAST_CAPACITY = 100_000;
  private static final long LARGEST_SHARD = 32 << 20;

  /** Fewer keys than this are not worth a task of their own. */
  private static final long LEAST_TASK_KEYS = 25_000;

  /** What a key takes in a task, besides its bytes. */
  private static final int KEY_OVERHEAD = 64;

  private static final double TIGHTENING = 0.8;

  /** The share of the rate that is left to keys whose 64-bit hashes collide. */
  private static final double COLLISION_SHARE = 0.1;

  /**
   * Plans for more keys.
   *
   * @param keys at least the number of distinct ones
   * @param keyBytes their length together
   */
  static Layout of(
      SparkContext context, Settings settings, List<FilterStage> stages, long keys, long keyBytes)
      throws IOException {
    long total = keys + stages.stream().mapToLong(FilterStage::keys).sum();
    if (!settings.exact() && RateModel.collisionRate(total) > COLLISION_SHARE * settings.fpp()) {
      throw new IOException(
          "a rate of %s is impossible for %s keys with a 64-bit hash; use a higher rate, or exact mode"
              .formatted(settings.fpp(), total));
    }
    long room = MemoryLimits.shardTaskBytes(context);
    int needed = HashRange.bitsFor((keyBytes + keys * KEY_OVERHEAD) / room + 1);
    int wanted =
        Math.max(
            needed,
            HashRange.bitsFor(Math.min(context.defaultParallelism(), total / LEAST_TASK_KEYS)));
    FilterStage last = stages.isEmpty() ? null : stages.get(stages.size() - 1);
    // A task can take twice its usual load, which costs less than closing a filter stage early.
    if (last != null && last.keys() + keys <= last.capacity() && needed <= last.bits() + 1) {
      return new Layout(Math.min(wanted, last.bits()), stages);
    }
    long capacity = Math.max(LEAST_CAPACITY, total);
    double rate =
        settings.fpp()
            * (1 - COLLISION_SHARE)
            * (1 - TIGHTENING)
            * Math.pow(TIGHTENING, stages.size());
    double bytes =
        (double) Shape.of(LEAST_CAPACITY, rate).sizeInBytes() / LEAST_CAPACITY * capacity;
    int bits =
        Math.max(wanted, HashRange.bitsFor((long) (bytes / Math.min(LARGEST_SHARD, room)) + 1));
    long share = capacity >> bits;
    Shape shard = Shape.of(share + 3 * (long) Math.sqrt((double) share) + 1, rate);
    FilterStage next = new FilterStage(bits, capacity, shard.blocks(), shard.rounds(), 0, Map.of());
    return new Layout(wanted, Stream.concat(stages.stream(), Stream.of(next)).toList());
  }

  FilterStage open() {
    return stages.get(stages.size() - 1);
  }
}
