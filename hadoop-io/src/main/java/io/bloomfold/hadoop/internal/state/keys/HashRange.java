package io.bloomfold.hadoop.internal.state.keys;

import java.util.List;
import java.util.stream.IntStream;

/** One of 2^bits equal ranges of hashes, in signed order. */
public record HashRange(int bits, int index) {
  public static int indexOf(long hash, int bits) {
    return bits == 0 ? 0 : (int) ((hash ^ Long.MIN_VALUE) >>> (Long.SIZE - bits));
  }

  /** Returns the fewest bits that give at least this many ranges. */
  public static int bitsFor(long ranges) {
    return ranges <= 1 ? 0 : Long.SIZE - Long.numberOfLeadingZeros(ranges - 1);
  }

  public long first() {
    return (bits == 0 ? 0 : (long) index << (Long.SIZE - bits)) ^ Long.MIN_VALUE;
  }

  public long last() {
    return first() + (-1L >>> bits);
  }

  /** Returns the ranges of another cut that overlap this one. */
  public List<HashRange> at(int otherBits) {
    return IntStream.rangeClosed(indexOf(first(), otherBits), indexOf(last(), otherBits))
        .mapToObj(other -> new HashRange(otherBits, other))
        .toList();
  }
}
