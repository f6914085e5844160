package io.bloomfold.internal.build;

import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.OverflowPolicy;
import io.bloomfold.Shape;
import io.bloomfold.internal.Health;
import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.kernel.Placement;
import io.bloomfold.internal.sizing.Require;
import io.bloomfold.internal.table.BlockArray;
import java.io.Serializable;
import java.util.Objects;
import java.util.Optional;

/**
 * What to build: a plain or a counting filter of a shape.
 *
 * @param width 1 for a plain filter, or the width of a counter
 */
public record Recipe(Shape shape, int width, OverflowPolicy policy) implements Serializable {
  public static Recipe plain(Shape shape) {
    return new Recipe(shape, 1, OverflowPolicy.STICK);
  }

  public static Recipe counting(Shape shape, int counterBits, OverflowPolicy policy) {
    return new Recipe(shape, Require.counterBits(counterBits), Objects.requireNonNull(policy));
  }

  /** Returns what can be added to a filter by a merge, unless its size follows its keys. */
  public static Optional<Recipe> of(Filter filter) {
    return filter instanceof CountingBloomFilter counting
        ? Optional.of(counting(counting.shape(), counting.counterBits(), counting.overflowPolicy()))
        : Health.shape(filter).map(Recipe::plain);
  }

  /** Reads {@link #toLongs}. */
  public static Recipe ofLongs(long[] all) {
    Shape shape = Shape.ofBlocks(0, all[0], (int) all[1]).withSeed(all[2]);
    return new Recipe(
        shape, (int) all[3], all[4] == 0 ? OverflowPolicy.STICK : OverflowPolicy.THROW);
  }

  /** Returns all that two filters must share to be merged. */
  public long[] toLongs() {
    return new long[] {
      shape.blocks(), shape.rounds(), shape.seed(), width, policy == OverflowPolicy.STICK ? 0 : 1
    };
  }

  /** Returns the size of the bits or the counters, in blocks. */
  public long storedBlocks() {
    return shape.blocks() * width;
  }

  public long storedBytes() {
    return storedBlocks() * Block.BYTES;
  }

  /** Refuses a filter that could never be assembled in this JVM. */
  public void requireRoom() {
    BlockArray.requireRoom(width == 1 ? shape.blocks() : shape.blocks() * (width + 1));
  }

  Placement placement() {
    return new Placement(shape.blocks(), shape.rounds(), shape.seed());
  }
}
