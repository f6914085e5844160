package io.bloomfold.internal.kernel;

import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.XOR;

import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;

/**
 * Handles a block as one 256-bit vector. Call these only through {@link VectorKernel}.
 *
 * <p>No vector crosses a method boundary of this class: one that did would be allocated whenever
 * the JIT declined to inline the call.
 */
final class VectorOps {
  private static final IntVector SALTS = IntVector.fromArray(IntVector.SPECIES_256, Block.SALTS, 0);
  private static final IntVector ONES = IntVector.broadcast(IntVector.SPECIES_256, 1);

  private VectorOps() {}

  static boolean fitTheCpu() {
    return IntVector.SPECIES_PREFERRED.vectorBitSize() >= Block.BITS;
  }

  static boolean set(long[] words, int at, int hash) {
    IntVector mask = ONES.lanewise(LSHL, SALTS.mul(hash).lanewise(LSHR, Block.SHIFT));
    IntVector old = LongVector.fromArray(LongVector.SPECIES_256, words, at).reinterpretAsInts();
    IntVector updated = old.or(mask);
    updated.reinterpretAsLongs().intoArray(words, at);
    return !updated.eq(old).allTrue();
  }

  static boolean test(long[] words, int at, int hash) {
    IntVector mask = ONES.lanewise(LSHL, SALTS.mul(hash).lanewise(LSHR, Block.SHIFT));
    IntVector block = LongVector.fromArray(LongVector.SPECIES_256, words, at).reinterpretAsInts();
    return block.and(mask).eq(mask).allTrue();
  }

  static boolean count(long[] planes, int at, long[] present, int to, int hash, long down) {
    IntVector bits = ONES.lanewise(LSHL, SALTS.mul(hash).lanewise(LSHR, Block.SHIFT));
    IntVector block = LongVector.fromArray(LongVector.SPECIES_256, present, to).reinterpretAsInts();
    boolean known = block.and(bits).eq(bits).allTrue();
    if (down != 0 && !known) {
      return false;
    }
    LongVector ones = LongVector.fromArray(LongVector.SPECIES_256, planes, at);
    LongVector twos = LongVector.fromArray(LongVector.SPECIES_256, planes, at + Block.WORDS);
    LongVector fours = LongVector.fromArray(LongVector.SPECIES_256, planes, at + 2 * Block.WORDS);
    LongVector eights = LongVector.fromArray(LongVector.SPECIES_256, planes, at + 3 * Block.WORDS);
    LongVector borrow = LongVector.broadcast(LongVector.SPECIES_256, down);
    LongVector mask = bits.reinterpretAsLongs();
    LongVector toOnes = mask.lanewise(XOR, mask.and(ones).and(twos).and(fours).and(eights));
    LongVector toTwos = toOnes.and(ones.lanewise(XOR, borrow));
    LongVector toFours = toTwos.and(twos.lanewise(XOR, borrow));
    eights = eights.lanewise(XOR, toFours.and(fours.lanewise(XOR, borrow)));
    fours = fours.lanewise(XOR, toFours);
    twos = twos.lanewise(XOR, toTwos);
    ones = ones.lanewise(XOR, toOnes);
    ones.intoArray(planes, at);
    twos.intoArray(planes, at + Block.WORDS);
    fours.intoArray(planes, at + 2 * Block.WORDS);
    eights.intoArray(planes, at + 3 * Block.WORDS);
    ones.or(twos).or(fours).or(eights).intoArray(present, to);
    return known;
  }

  static void setAll(long[] words, int[] offsets, long[] hashes, int count) {
    for (int i = 0; i < count; i++) {
      set(words, offsets[i], (int) hashes[i]);
    }
  }

  static void testAll(long[] words, int[] offsets, long[] hashes, boolean[] found, int count) {
    for (int i = 0; i < count; i++) {
      found[i] = test(words, offsets[i], (int) hashes[i]);
    }
  }
}
