package io.bloomfold.spark.internal.build;

import io.bloomfold.BitmapFilter;
import io.bloomfold.BloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.FilterBytes;
import io.bloomfold.internal.build.Assembly;
import io.bloomfold.internal.build.Emitter;
import io.bloomfold.internal.build.Recipe;
import io.bloomfold.internal.build.Shards;
import io.bloomfold.internal.kernel.Placement;
import io.bloomfold.internal.sizing.KeyStats;
import io.bloomfold.spark.internal.shuffle.PortionIterator;
import io.bloomfold.spark.internal.shuffle.Shuffles;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

/**
 * Keys on the cluster, as chunks of their values, and the jobs that make filters of them. Spark
 * passes on the output of one attempt of each task, so retries and speculation change nothing.
 */
public record KeyRdd(JavaRDD<long[]> values, KeyType keyType) {
  /** Keys that differ only in this many low bits go to the same reducer of a bitmap. */
  private static final int BITMAP_SPAN_BITS = 21;

  /** What a task adds to bitmaps before it sends them: scattered keys take 300 bytes each. */
  private static final int BITMAP_PORTION_KEYS = 1 << 18;

  /** For a smaller filter, balanced tasks are worth more than a smaller shuffle. */
  private static final long LEAST_BYTES_TO_COALESCE = 8 << 20;

  /** Reading the keys more often than this costs more than shuffling them. */
  private static final int MOST_PARTS = 4;

  /** Runs jobs that need the keys' statistics. The input is read once for all of them. */
  public <T> T counted(Function<KeyStats, T> jobs) {
    return cached(() -> jobs.apply(stats()));
  }

  <T> T cached(Supplier<T> jobs) {
    values.persist(StorageLevel.MEMORY_AND_DISK());
    try {
      return jobs.get();
    } finally {
      values.unpersist(false);
    }
  }

  public BloomFilter plain(Shape shape) {
    return (BloomFilter) build(Recipe.plain(shape));
  }

  /** Has partitions emit pieces, reducers merge them, and the driver receive each slice once. */
  public Filter build(Recipe recipe) {
    Assembly assembly = new Assembly(recipe);
    SparkContext context = values.context();
    long fetches = recipe.storedBytes() / DriverCollector.bytes(context, recipe.storedBytes()) + 1;
    Shards shards = Shards.of(recipe, Math.max(context.defaultParallelism(), fetches));
    JavaPairRDD<Integer, long[]> pieces =
        pieces(shards).mapToPair(piece -> new Tuple2<>(shards.shardOf(piece), piece));
    JavaRDD<long[]> slices =
        Shuffles.send(pieces, shards.count()).mapPartitionsWithIndex(shards::merge, false);
    DriverCollector.forEach(
        slices, Collections.nCopies(shards.count(), shards.shardBytes()), assembly::add);
    return assembly.finish(keyType);
  }

  public ScalableBloomFilter scalable(ScalableBloomFilter.Builder settings) {
    return counted(
        stats ->
            Access.get()
                .scalable(settings, stats, plain(Access.get().firstStage(settings, stats))));
  }

  public BitmapFilter bitmap() {
    KeyType.INTEGER.requireCompatible(keyType);
    int reducers = Math.max(values.context().defaultParallelism(), values.getNumPartitions());
    JavaPairRDD<Integer, byte[]> pieces =
        values.mapPartitionsToPair(
            chunks -> new PortionIterator<>(chunks, rest -> bitmaps(rest, reducers)));
    JavaRDD<byte[]> shares = Shuffles.send(pieces, reducers).mapPartitions(KeyRdd::union);
    BitmapFilter filter = BitmapFilter.create();
    DriverCollector.forEach(
        shares,
        share -> (long) share.length,
        share -> Access.get().merge(filter, FilterBytes.read(share)));
    return filter;
  }

  public KeyStats stats() {
    if (values.getNumPartitions() == 0) {
      return new KeyStats();
    }
    return new KeyStats(
        values
            .mapPartitions(KeyRdd::statsOfPartition)
            .treeReduce((one, other) -> new KeyStats(one).merge(new KeyStats(other)).toBytes()));
  }

  /**
   * Gives each core a filter of its own, if those are at most half of the keys' hashes. That holds
   * for a few cores only. A cluster's may be more a moment later, so it keeps its tasks. A core
   * with no room for the filter builds it part by part, if the keys are cached.
   */
  private JavaRDD<long[]> pieces(Shards shards) {
    Recipe recipe = shards.recipe();
    int cores = values.context().defaultParallelism();
    long hashBytes = recipe.shape().expectedKeys() * recipe.shape().rounds() * Long.BYTES;
    int parts = (int) (recipe.storedBytes() / MemoryLimits.taskBytes()) + 1;
    if (!values.context().isLocal()
        || recipe.storedBytes() < LEAST_BYTES_TO_COALESCE
        || 2L * cores * recipe.storedBytes() > hashBytes
        || parts > (values.getStorageLevel().isValid() ? MOST_PARTS : 1)) {
      return values.mapPartitions(
          chunks -> new PortionIterator<>(chunks, rest -> emit(rest, shards)));
    }
    JavaRDD<long[]> tasks = values.coalesce(cores);
    return IntStream.range(0, parts)
        .mapToObj(part -> tasks.mapPartitions(chunks -> shards.build(part, parts, chunks)))
        .reduce(JavaRDD::union)
        .orElseThrow();
  }

  private static Iterator<byte[]> statsOfPartition(Iterator<long[]> chunks) {
    KeyStats stats = new KeyStats();
    chunks.forEachRemaining(stats::add);
    return List.of(stats.toBytes()).iterator();
  }

  private static Iterator<long[]> emit(Iterator<long[]> chunks, Shards shards) {
    Emitter emitter = new Emitter(shards, MemoryLimits.taskBytes());
    while (!emitter.isFull() && chunks.hasNext()) {
      emitter.add(chunks.next());
    }
    return emitter.drain();
  }

  private static Iterator<Tuple2<Integer, byte[]>> bitmaps(Iterator<long[]> chunks, int reducers) {
    BitmapFilter[] shares = new BitmapFilter[reducers];
    for (int taken = 0; taken < BITMAP_PORTION_KEYS && chunks.hasNext(); ) {
      for (long value : chunks.next()) {
        int to = Math.floorMod(Placement.mix(value >> BITMAP_SPAN_BITS) >> 32, reducers);
        if (shares[to] == null) {
          shares[to] = BitmapFilter.create();
        }
        taken += shares[to].add(value) ? 1 : 0;
      }
    }
    return IntStream.range(0, reducers)
        .filter(to -> shares[to] != null)
        .mapToObj(to -> new Tuple2<>(to, FilterBytes.of(shares[to])))
        .iterator();
  }

  private static Iterator<byte[]> union(Iterator<byte[]> shares) {
    BitmapFilter union = BitmapFilter.create();
    shares.forEachRemaining(share -> Access.get().merge(union, FilterBytes.read(share)));
    return List.of(FilterBytes.of(union)).iterator();
  }
}
