package io.bloomfold.spark.internal.build;

import io.bloomfold.Shape;
import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.kernel.Kernel;
import io.bloomfold.internal.kernel.Placement;
import io.bloomfold.internal.table.Batch;
import io.bloomfold.internal.table.BlockArray;
import io.bloomfold.internal.table.BloomTable;
import io.bloomfold.internal.table.Slice;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import scala.Tuple2;

/**
 * Cuts a filter into shards, each a run of slices with a reducer of its own, and does both halves
 * of a build: a partition emits <em>pieces</em> keyed by shard, and a reducer ORs them.
 *
 * <p>A piece is a plain {@code long[]}, which every serializer setting accepts. Its first element
 * is a slice's index, followed by its words; or {@link #HASHES}, followed by hashes to set.
 *
 * @param slicesPerShard a power of two
 */
record Shards(long blocks, int rounds, long seed, int slicesPerShard) implements Serializable {
  private static final long HASHES = -1;

  /** What a task buffers at a time when it has no room for a filter of its own. */
  private static final long BURST_BYTES = 16 << 20;

  Shards(Shape shape, int slicesPerShard) {
    this(shape.blocks(), shape.rounds(), shape.seed(), slicesPerShard);
  }

  int count() {
    return (Slice.count(blocks) - 1) / slicesPerShard + 1;
  }

  /** Returns the slice that a piece carries. */
  static Slice sliceOf(long[] piece) {
    return new Slice(piece, 1, piece.length - 1);
  }

  /**
   * Emits a partition's hashes or its slices, whichever are smaller, so that the cost of a build
   * follows its keys and not its partitions times its size.
   *
   * @param room the memory that this task may use
   */
  Iterator<Tuple2<Integer, long[]>> emit(Iterator<long[]> values, long room) {
    long filterBytes = blocks * Block.BYTES;
    boolean filterFits = 2 * filterBytes <= Math.max(room, 2 * BURST_BYTES);
    long most = (filterFits ? filterBytes : BURST_BYTES) / Long.BYTES / rounds;
    return new Bursts<>(
        values,
        rest -> {
          List<long[]> held = new ArrayList<>();
          long count = 0;
          while (count <= most && rest.hasNext()) {
            held.add(rest.next());
            count += held.get(held.size() - 1).length;
          }
          return filterFits && count > most ? slices(held, rest) : hashes(held, count);
        });
  }

  /** ORs the pieces of one shard, and returns its slices that are not empty. */
  Iterator<long[]> merge(int shard, Iterator<Tuple2<Integer, long[]>> pieces) {
    int first = shard * slicesPerShard;
    int end = Math.min(first + slicesPerShard, Slice.count(blocks));
    long firstBlock = (long) first * Slice.BLOCKS;
    long[] words = new long[(end - first) * Slice.WORDS];
    Placement placement = placement();
    while (pieces.hasNext()) {
      long[] piece = pieces.next()._2();
      if (piece[0] == HASHES) {
        for (int i = 1; i < piece.length; i++) {
          int at = (int) (placement.block(piece[i]) - firstBlock) * Block.WORDS;
          Kernel.ACTIVE.set(words, at, (int) piece[i]);
        }
      } else {
        view(words, first, (int) piece[0]).or(sliceOf(piece));
      }
    }
    return IntStream.range(first, end)
        .filter(index -> !view(words, first, index).isEmpty())
        .mapToObj(index -> piece(index, view(words, first, index)))
        .iterator();
  }

  private Iterator<Tuple2<Integer, long[]>> slices(List<long[]> held, Iterator<long[]> rest) {
    BlockArray array = new BlockArray(blocks);
    array.makeDense();
    BloomTable table = new BloomTable(placement(), array);
    Batch batch = new Batch(Batch.CAPACITY);
    held.forEach(chunk -> add(chunk, table, batch));
    held.clear();
    rest.forEachRemaining(chunk -> add(chunk, table, batch));
    return IntStream.range(0, array.sliceCount())
        .filter(index -> !array.isEmpty(index))
        .mapToObj(index -> new Tuple2<>(index / slicesPerShard, piece(index, array.slice(index))))
        .iterator();
  }

  private Iterator<Tuple2<Integer, long[]>> hashes(List<long[]> held, long values) {
    Placement placement = placement();
    int shift = Long.numberOfTrailingZeros((long) slicesPerShard * Slice.BLOCKS);
    int capacity = (int) Math.min(Slice.WORDS, values * rounds / count() + 16);
    long[][] open = new long[count()][1 + capacity];
    int[] sizes = new int[count()];
    List<Tuple2<Integer, long[]>> pieces = new ArrayList<>();
    while (!held.isEmpty()) {
      for (long value : held.remove(held.size() - 1)) {
        long first = placement.first(value);
        for (int round = 0; round < rounds; round++) {
          long hash = Placement.round(first, round);
          int shard = (int) (placement.block(hash) >>> shift);
          open[shard][++sizes[shard]] = hash;
          if (sizes[shard] == capacity) {
            pieces.add(hashPiece(shard, open[shard], capacity));
            sizes[shard] = 0;
          }
        }
      }
    }
    for (int shard = 0; shard < open.length; shard++) {
      if (sizes[shard] > 0) {
        pieces.add(hashPiece(shard, open[shard], sizes[shard]));
      }
    }
    return pieces.iterator();
  }

  private Placement placement() {
    return new Placement(blocks, rounds, seed);
  }

  private Slice view(long[] words, int firstSlice, int index) {
    return new Slice(words, (index - firstSlice) * Slice.WORDS, Slice.length(blocks, index));
  }

  private static void add(long[] chunk, BloomTable table, Batch batch) {
    for (int done = 0; done < chunk.length; done += batch.size) {
      batch.size = Math.min(Batch.CAPACITY, chunk.length - done);
      System.arraycopy(chunk, done, batch.values, 0, batch.size);
      table.add(batch);
    }
  }

  private static Tuple2<Integer, long[]> hashPiece(int shard, long[] buffer, int size) {
    buffer[0] = HASHES;
    return new Tuple2<>(shard, Arrays.copyOf(buffer, 1 + size));
  }

  private static long[] piece(int index, Slice slice) {
    long[] piece = new long[1 + slice.length];
    piece[0] = index;
    System.arraycopy(slice.words, slice.offset, piece, 1, slice.length);
    return piece;
  }
}
