package io.bloomfold.internal.build;

import io.bloomfold.CounterOverflowException;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.Shape;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.table.BlockArray;
import io.bloomfold.internal.table.Slice;

/** Puts the merged slices of every shard together, as the one copy of the filter. */
public final class Assembly {
  private final Recipe recipe;
  private final BlockArray array;
  private boolean empty = true;

  /** What one merged slice adds to the filter's false-positive rate, and to its overflow. */
  public record Share(double rate, long stuckCounters) {}

  /** Judges a slice as a small filter, which works because keys fill all slices alike. */
  public static Share shareOf(Recipe recipe, long[] piece) {
    if (Piece.isRefusal(piece)) {
      return new Share(0, 0);
    }
    long blocks = Piece.slice(piece).length / Block.WORDS / recipe.width();
    Shape shape = Shape.ofBlocks(0, blocks, recipe.shape().rounds());
    Assembly alone = new Assembly(new Recipe(shape, recipe.width(), recipe.policy()));
    alone.array.update(0, Piece.slice(piece), Slice::or);
    Filter filter = alone.finish(KeyType.NONE);
    return new Share(
        filter.expectedFpp() * blocks / recipe.shape().blocks(),
        filter instanceof CountingBloomFilter counting ? counting.stuckCounters() : 0);
  }

  public Assembly(Recipe recipe) {
    recipe.requireRoom();
    this.recipe = recipe;
    this.array = new BlockArray(recipe.storedBlocks());
  }

  /**
   * Takes a piece that {@link Shards#merge} gave.
   *
   * @throws CounterOverflowException if a counter refused a key
   */
  public void add(long[] piece) {
    if (Piece.isRefusal(piece)) {
      throw Access.get().overflow(recipe.width());
    }
    array.update(Piece.index(piece), Piece.slice(piece), Slice::or);
    empty = false;
  }

  /** Returns the plain or counting filter. One without keys has no key type, as in the core. */
  public Filter finish(KeyType keyType) {
    KeyType type = empty ? KeyType.NONE : keyType;
    return Access.get().assemble(recipe.shape(), recipe.width(), recipe.policy(), type, array);
  }
}
