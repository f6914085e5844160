package io.bloomfold;

import io.bloomfold.internal.format.Header;
import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.kernel.Placement;
import io.bloomfold.internal.sizing.RateModel;
import io.bloomfold.internal.sizing.Require;
import io.bloomfold.internal.sizing.Sizes;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The size of a filter, and the false-positive rate that it promises. A shape is an immutable
 * value, and making one allocates no filter.
 *
 * <p>A filter is an array of 32-byte blocks. In each of its rounds, a key sets eight bits of one
 * block. Filters can be merged when their blocks, rounds and seeds are equal.
 */
public final class Shape implements Serializable {
  private static final long serialVersionUID = 1;

  private final long expectedKeys;
  private final double fpp;
  private final long blocks;
  private final int rounds;
  private final long seed;

  private Shape(long expectedKeys, double fpp, long blocks, int rounds, long seed) {
    this.expectedKeys = expectedKeys;
    this.fpp = fpp;
    this.blocks = blocks;
    this.rounds = rounds;
    this.seed = seed;
  }

  /**
   * Returns the smallest shape that keeps the rate {@code fpp} up to {@code expectedKeys} distinct
   * keys.
   *
   * @throws IllegalArgumentException if the count is negative, the rate is not between 0 and 1, or
   *     no filter with a 64-bit hash can keep that rate
   */
  public static Shape of(long expectedKeys, double fpp) {
    long keys = requireKeys(expectedKeys);
    Require.rate(fpp, expectedKeys);
    int rounds = Sizes.roundsForRate(fpp);
    long blocks = Sizes.blocksForRate(keys, fpp, rounds);
    if (blocks > Sizes.MAX_BLOCKS) {
      throw new IllegalArgumentException(
          expectedKeys + " keys at a rate of " + fpp + " need more than the limit of 32 TiB");
    }
    return new Shape(expectedKeys, fpp, blocks, rounds, 0);
  }

  /**
   * Returns the shape with the lowest rate for {@code expectedKeys} keys in at most {@code
   * maxBytes}. Read that rate from {@link #fpp()}.
   *
   * @throws IllegalArgumentException if the count is negative, or the budget is under one block
   */
  public static Shape ofMemory(long expectedKeys, long maxBytes) {
    long keys = requireKeys(expectedKeys);
    if (maxBytes < Block.BYTES) {
      throw new IllegalArgumentException(
          "the memory budget must be at least " + Block.BYTES + " bytes, but is " + maxBytes);
    }
    long blocks = Sizes.foldableAtMost(Math.min(maxBytes / Block.BYTES, Sizes.MAX_BLOCKS));
    return ofBlocks(expectedKeys, blocks, Sizes.roundsForSpace(keys, blocks));
  }

  /**
   * Returns the rate for each key that gives a whole row the rate {@code rowFpp}. A row is a false
   * positive if any of its keys is, as the tags of a page or the n-grams of a document are.
   *
   * @throws IllegalArgumentException if the count is under 1, or the rate is not between 0 and 1
   */
  public static double ratePerKey(double rowFpp, long keysPerRow) {
    Require.probability(rowFpp);
    Require.positive("the keys per row", keysPerRow);
    return -StrictMath.expm1(StrictMath.log1p(-rowFpp) / keysPerRow);
  }

  /**
   * Returns the shape with exactly these blocks and rounds. Its {@link #fpp()} is the rate at
   * {@code expectedKeys} keys.
   *
   * @throws IllegalArgumentException unless blocks is 1 to 2^40 and rounds is 1 to 16
   */
  public static Shape ofBlocks(long expectedKeys, long blocks, int rounds) {
    long keys = requireKeys(expectedKeys);
    requireSize(blocks, rounds);
    return new Shape(expectedKeys, RateModel.promisedRate(keys, blocks, rounds), blocks, rounds, 0);
  }

  /** Returns this shape with another seed, and so with other false positives. The default is 0. */
  public Shape withSeed(long seed) {
    return new Shape(expectedKeys, fpp, blocks, rounds, seed);
  }

  /** Returns the number of distinct keys up to which {@link #fpp()} holds. */
  public long expectedKeys() {
    return expectedKeys;
  }

  /** Returns the promised false-positive rate. */
  public double fpp() {
    return fpp;
  }

  /** Returns the number of 32-byte blocks. */
  public long blocks() {
    return blocks;
  }

  /** Returns the number of blocks that each key sets bits in. */
  public int rounds() {
    return rounds;
  }

  /** Returns the seed. */
  public long seed() {
    return seed;
  }

  /** Returns the size of a plain filter of this shape. */
  public long sizeInBytes() {
    return blocks * Block.BYTES;
  }

  Shape folded(long keys, double rate, long fewerBlocks) {
    return new Shape(keys, rate, fewerBlocks, rounds, seed);
  }

  Placement placement() {
    return new Placement(blocks, rounds, seed);
  }

  Header header(int kind, KeyType keyType, long parameter, int options) {
    return new Header(
        kind, keyType.code, rounds, seed, blocks, expectedKeys, fpp, parameter, options);
  }

  static Shape from(Header header) throws FilterFormatException {
    try {
      Require.keys(header.expectedKeys());
      requireSize(header.blocks(), header.rounds());
      // An explicit shape that is far too small promises a rate of 1.
      if (header.fpp() != 1) {
        Require.probability(header.fpp());
      }
    } catch (IllegalArgumentException e) {
      throw new FilterFormatException("damaged filter: " + e.getMessage());
    }
    return new Shape(
        header.expectedKeys(), header.fpp(), header.blocks(), header.rounds(), header.seed());
  }

  /** Returns the count to size for: an empty filter is sized as one of a single key. */
  private static long requireKeys(long expectedKeys) {
    return Math.max(1, Require.keys(expectedKeys));
  }

  private static void requireSize(long blocks, int rounds) {
    if (blocks < 1 || blocks > Sizes.MAX_BLOCKS) {
      throw new IllegalArgumentException("blocks must be from 1 to 2^40, but are " + blocks);
    }
    if (rounds < 1 || rounds > Sizes.MAX_ROUNDS) {
      throw new IllegalArgumentException(
          "rounds must be from 1 to " + Sizes.MAX_ROUNDS + ", but are " + rounds);
    }
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof Shape other
        && expectedKeys == other.expectedKeys
        && Double.compare(fpp, other.fpp) == 0
        && blocks == other.blocks
        && rounds == other.rounds
        && seed == other.seed;
  }

  @Override
  public int hashCode() {
    return Objects.hash(expectedKeys, fpp, blocks, rounds, seed);
  }

  @Override
  public String toString() {
    return "Shape[expectedKeys=%s, fpp=%s, blocks=%s, rounds=%s, seed=%s]"
        .formatted(expectedKeys, fpp, blocks, rounds, seed);
  }
}
