package io.bloomfold.internal.build;

import io.bloomfold.internal.kernel.Placement;
import io.bloomfold.internal.table.Region;
import io.bloomfold.internal.table.Slice;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns one task's keys into pieces: their hashes or their slices, whichever are smaller. So the
 * cost of a build follows its keys, and not its tasks times its size.
 */
public final class Emitter {
  /** What a task buffers at a time when it has no room for a filter of its own. */
  private static final long BUFFER_BYTES = 16 << 20;

  private final Shards shards;
  private final Placement placement;
  private final boolean filterFits;
  private final long mostHeld;
  private final Deque<long[]> held = new ArrayDeque<>();
  private long heldValues;
  private @Nullable Region whole;

  /** Starts a task that may use {@code room} bytes of memory. */
  public Emitter(Shards shards, long room) {
    this.shards = shards;
    this.placement = shards.recipe().placement();
    long filterBytes = shards.recipe().storedBytes();
    this.filterFits = 2 * filterBytes <= Math.max(room, 2 * BUFFER_BYTES);
    this.mostHeld = (filterFits ? filterBytes : BUFFER_BYTES) / Long.BYTES / placement.rounds();
  }

  /** Takes over a chunk of keys' values. */
  public void add(long[] values) {
    held.add(values);
    heldValues += values.length;
    if (whole == null && filterFits && heldValues > mostHeld) {
      whole = shards.region(0, shards.count() * shards.slicesPerShard());
    }
    for (; whole != null && !held.isEmpty(); heldValues = 0) {
      whole.addValues(held.remove());
    }
  }

  /** Returns whether it is time to {@link #drain}. */
  public boolean isFull() {
    return heldValues > mostHeld;
  }

  /** Returns the pieces of what has been added, and starts afresh. */
  public Iterator<long[]> drain() {
    Iterator<long[]> pieces = whole != null ? shards.pieces(whole) : hashes();
    whole = null;
    heldValues = 0;
    return pieces;
  }

  private Iterator<long[]> hashes() {
    int rounds = placement.rounds();
    int shift =
        Long.numberOfTrailingZeros(
            (long) shards.slicesPerShard() * Slice.BLOCKS / shards.recipe().width());
    int capacity = (int) Math.min(Slice.WORDS, heldValues * rounds / shards.count() + 16);
    long[][] open = new long[shards.count()][1 + capacity];
    int[] sizes = new int[open.length];
    List<long[]> pieces = new ArrayList<>();
    while (!held.isEmpty()) {
      for (long value : held.remove()) {
        long first = placement.first(value);
        for (int round = 0; round < rounds; round++) {
          long hash = Placement.round(first, round);
          int shard = (int) (placement.block(hash) >>> shift);
          open[shard][++sizes[shard]] = hash;
          if (sizes[shard] == capacity) {
            pieces.add(Piece.ofHashes(shard, open[shard], capacity));
            open[shard] = new long[1 + capacity];
            sizes[shard] = 0;
          }
        }
      }
    }
    for (int shard = 0; shard < open.length; shard++) {
      if (sizes[shard] > 0) {
        pieces.add(Piece.ofHashes(shard, open[shard], sizes[shard]));
      }
    }
    return pieces.iterator();
  }
}
