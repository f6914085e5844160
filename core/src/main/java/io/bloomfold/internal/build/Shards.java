package io.bloomfold.internal.build;

import io.bloomfold.OverflowPolicy;
import io.bloomfold.internal.table.Region;
import io.bloomfold.internal.table.Slice;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;

/**
 * Cuts a filter into shards, each a range of slices that one reducer merges. OR and saturating
 * addition do not care about order or grouping, so the result is that of a sequential build as long
 * as each task's pieces arrive once.
 *
 * @param slicesPerShard a power of two
 */
public record Shards(Recipe recipe, int slicesPerShard) implements Serializable {
  /** A reducer sets bits at random in its shard, which is quick while that fits in cache. */
  private static final long LARGEST_SHARD = 16 << 20;

  /** Cuts a filter into at least this many shards, as far as its slices allow. */
  public static Shards of(Recipe recipe, long leastShards) {
    long bytes = Math.min(recipe.storedBytes() / leastShards, LARGEST_SHARD);
    return new Shards(recipe, (int) Math.max(1, Long.highestOneBit(bytes / Slice.BYTES)));
  }

  public int count() {
    return (Slice.count(recipe.storedBlocks()) - 1) / slicesPerShard + 1;
  }

  /** Returns the most that one shard's merged pieces take. */
  public long shardBytes() {
    return Math.min(recipe.storedBytes(), (long) slicesPerShard * Slice.BYTES);
  }

  public int shardOf(long[] piece) {
    return Piece.shard(piece, slicesPerShard);
  }

  /** Returns the slices that some keys give in one of several equal parts of the filter. */
  public Iterator<long[]> build(int part, int parts, Iterator<long[]> values) {
    int slices = Slice.count(recipe.storedBlocks());
    int first = slices * part / parts;
    Region region = region(first, slices * (part + 1) / parts - first);
    values.forEachRemaining(region::addValues);
    return pieces(region);
  }

  /** Merges the pieces of one shard into its slices. */
  public Iterator<long[]> merge(int shard, Iterator<long[]> pieces) {
    return merge(shard, new ArrayDeque<>(), pieces);
  }

  private Iterator<long[]> merge(int shard, Deque<long[]> held, Iterator<long[]> rest) {
    Region region = region(shard * slicesPerShard, slicesPerShard);
    while (!held.isEmpty() || rest.hasNext()) {
      long[] piece = held.isEmpty() ? rest.next() : held.remove();
      if (Piece.isRefusal(piece)) {
        return List.of(piece).iterator();
      } else if (Piece.isSlice(piece)) {
        region.merge(Piece.index(piece), Piece.slice(piece));
      } else {
        region.addHashes(piece, 1);
      }
    }
    return pieces(region);
  }

  /** Merges some pieces of one shard if that makes them smaller, and otherwise passes them on. */
  public Iterator<long[]> combine(int shard, Iterator<long[]> pieces) {
    Deque<long[]> held = new ArrayDeque<>();
    long bytes = 0;
    while (bytes <= shardBytes() && pieces.hasNext()) {
      held.add(pieces.next());
      bytes += (held.getLast().length - 1L) * Long.BYTES;
    }
    return bytes <= shardBytes() ? held.iterator() : merge(shard, held, pieces);
  }

  Region region(int firstSlice, int slices) {
    int end = Math.min(firstSlice + slices, Slice.count(recipe.storedBlocks()));
    return new Region(recipe.placement(), recipe.width(), firstSlice, end);
  }

  /** Returns a region's slices, copied one at a time. */
  Iterator<long[]> pieces(Region region) {
    if (region.overflowed() && recipe.policy() == OverflowPolicy.THROW) {
      return List.of(Piece.refusal()).iterator();
    }
    return region.filledSlices().mapToObj(i -> Piece.ofSlice(i, region.slice(i))).iterator();
  }
}
