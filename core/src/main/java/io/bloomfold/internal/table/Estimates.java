package io.bloomfold.internal.table;

import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.sizing.RateModel;

/** What a table's bits say about its keys. Each call reads all of them. */
public final class Estimates {
  private Estimates() {}

  /** Returns the share of bits that are set. */
  public static double fill(BlockArray array) {
    return (double) array.bitCount() / (array.blocks() * Block.BITS);
  }

  /** Returns the number of distinct keys, or {@code Long.MAX_VALUE} if every bit is set. */
  public static long count(BloomTable table) {
    // A round of one key sets a given bit with the chance 1 / (32 * blocks).
    double clearPerRound = Math.log1p(-1.0 / (table.array().blocks() * Integer.SIZE));
    double rounds = Math.log1p(-fill(table.array())) / clearPerRound;
    return Math.round(rounds / table.placement().rounds());
  }

  /** Returns the chance that an absent key passes, given the bits that are really set. */
  public static double rate(BloomTable table) {
    BlockArray array = table.array();
    double sum = 0;
    for (int index = 0; index < array.sliceCount(); index++) {
      if (!array.isEmpty(index)) {
        sum += sumOfBlockRates(array.slice(index));
      }
    }
    double rate = Math.pow(sum / array.blocks(), table.placement().rounds());
    return Math.min(1, rate + RateModel.collisionRate(count(table)));
  }

  private static double sumOfBlockRates(Slice slice) {
    // A block passes a hash with the product of its eight lanes' fills, each a number of 32nds.
    long sum = 0;
    for (int at = slice.offset; at < slice.offset + slice.length; at += Block.WORDS) {
      long product = 1;
      for (int word = 0; word < Block.WORDS; word++) {
        long lanes = slice.words[at + word];
        product *= (long) Integer.bitCount((int) lanes) * Long.bitCount(lanes >>> Integer.SIZE);
      }
      sum += product;
    }
    return sum * 0x1p-40;
  }
}
