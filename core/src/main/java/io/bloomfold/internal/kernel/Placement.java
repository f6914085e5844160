package io.bloomfold.internal.kernel;

/**
 * Where a key goes in a filter of a given size. A key arrives as its <em>value</em>: an integer key
 * itself, or the hash of a key's bytes. Each round mixes the value into a hash, whose high bits
 * pick a block and whose low 32 bits pick the bits in it.
 *
 * <p>Every constant here is part of the stored format.
 */
public final class Placement {
  private static final long GOLDEN = 0x9e3779b97f4a7c15L;
  private static final long MULTIPLIER = 0xd6e8feb86659fd93L;

  private final long twiceBlocks;
  private final int rounds;
  private final long offset;

  public Placement(long blocks, int rounds, long seed) {
    this.twiceBlocks = 2 * blocks;
    this.rounds = rounds;
    this.offset = mix(seed + GOLDEN);
  }

  public long blocks() {
    return twiceBlocks / 2;
  }

  public int rounds() {
    return rounds;
  }

  /** Returns the hash of a value's first round. */
  public long first(long value) {
    return mix(value + offset);
  }

  /** Returns the hash of any round, counted from 0, given that of the first. */
  public static long round(long first, int round) {
    return round == 0 ? first : mix(first + round * GOLDEN);
  }

  /**
   * Returns a hash's block. This never decreases as the hash grows, which is what lets a filter
   * fold. The lowest bit is dropped because Java 17 has only a signed multiply-high.
   */
  public long block(long hash) {
    return block(hash, twiceBlocks);
  }

  /** Returns a hash's block, given twice the number of blocks. */
  public static long block(long hash, long twiceBlocks) {
    return Math.multiplyHigh(hash >>> 1, twiceBlocks);
  }

  /** Returns the positions of a value's bits, round by round and lane by lane. */
  public long[] positions(long value) {
    long[] positions = new long[rounds * Block.LANES];
    for (int i = 0; i < positions.length; i++) {
      long hash = round(first(value), i / Block.LANES);
      positions[i] = block(hash) * Block.BITS + Block.bit((int) hash, i % Block.LANES);
    }
    return positions;
  }

  /**
   * A bijection, so two integer keys never share a hash. The usual closing shift is left out: the
   * low half is multiplied by the salts anyway, and a probe is about a sixth faster without it.
   */
  public static long mix(long value) {
    long x = (value ^ (value >>> 32)) * MULTIPLIER;
    return (x ^ (x >>> 32)) * MULTIPLIER;
  }
}
