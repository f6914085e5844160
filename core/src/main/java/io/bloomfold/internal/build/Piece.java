package io.bloomfold.internal.build;

import io.bloomfold.internal.table.Slice;
import java.util.Arrays;

/**
 * What the tasks of a build send each other. A piece is a plain {@code long[]}, which every
 * serializer setting accepts. Its first element says what follows: the words of a slice, hashes for
 * a shard, or nothing, as news that a counter has refused a key.
 */
final class Piece {
  private static final long REFUSAL = Long.MIN_VALUE;

  private Piece() {}

  static long[] ofSlice(int index, Slice slice) {
    long[] piece = new long[1 + slice.length];
    piece[0] = index;
    System.arraycopy(slice.words, slice.offset, piece, 1, slice.length);
    return piece;
  }

  /** Takes over the hashes that start at index 1 of a buffer. */
  static long[] ofHashes(int shard, long[] buffer, int count) {
    buffer[0] = ~shard;
    return buffer.length == 1 + count ? buffer : Arrays.copyOf(buffer, 1 + count);
  }

  static long[] refusal() {
    return new long[] {REFUSAL};
  }

  static boolean isRefusal(long[] piece) {
    return piece[0] == REFUSAL;
  }

  static boolean isSlice(long[] piece) {
    return piece[0] >= 0;
  }

  static int index(long[] piece) {
    return (int) piece[0];
  }

  static Slice slice(long[] piece) {
    return new Slice(piece, 1, piece.length - 1);
  }

  static int shard(long[] piece, int slicesPerShard) {
    return isSlice(piece) ? index(piece) / slicesPerShard : isRefusal(piece) ? 0 : ~index(piece);
  }
}
