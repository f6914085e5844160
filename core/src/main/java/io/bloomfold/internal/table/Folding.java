package io.bloomfold.internal.table;

import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.kernel.Placement;
import java.util.stream.LongStream;

/**
 * Shrinks a table by ORing neighbouring blocks. A hash's block grows with the hash, so folding by a
 * divisor of the block count gives the very table that the smaller size would have built.
 */
public final class Folding {
  private Folding() {}

  /** Returns the smallest fold whose real bits keep the rate, or the array itself if none does. */
  public static BlockArray smallestWithin(BloomTable table, double rate) {
    BlockArray best = table.array();
    long[] sizes = smallerSizes(best.blocks());
    int low = 0;
    int high = sizes.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      BlockArray folded = fold(table.array(), sizes[middle]);
      // The estimate reads no keys, so the seed does not matter.
      Placement placement = new Placement(sizes[middle], table.placement().rounds(), 0);
      if (Estimates.rate(new BloomTable(placement, folded)) <= rate) {
        best = folded;
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return best;
  }

  private static long[] smallerSizes(long blocks) {
    return LongStream.iterate(1, size -> size * size <= blocks, size -> size + 1)
        .filter(size -> blocks % size == 0)
        .flatMap(size -> LongStream.of(size, blocks / size))
        .filter(size -> size < blocks)
        .distinct()
        .sorted()
        .toArray();
  }

  private static BlockArray fold(BlockArray array, long blocks) {
    int factor = (int) (array.blocks() / blocks);
    BlockArray folded = new BlockArray(blocks);
    for (int index : array.filledSlices().toArray()) {
      Slice slice = array.slice(index);
      for (int at = 0; at < slice.length; at += Block.WORDS) {
        long first = (long) ((index * Slice.BLOCKS + at / Block.WORDS) / factor) * Block.WORDS;
        for (int word = 0; word < Block.WORDS; word++) {
          long bits = slice.words[slice.offset + at + word];
          if (bits != 0) {
            folded.flip(first + word, bits & ~folded.word(first + word));
          }
        }
      }
    }
    return folded;
  }
}
