package io.bloomfold.internal.table;

import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.kernel.Handles;
import io.bloomfold.internal.kernel.Placement;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Adds and look-ups on a table that is sparse or mapped.
 *
 * <p>A large filter takes its first keys here, just when the JIT is deciding what to inline. With
 * this code inlined beside it, a dense add takes about a quarter longer for the rest of the JVM's
 * life. So the calls go through handles in an array, which the JIT never takes for constants.
 */
final class WordProbes {
  private static final MethodHandle[] OUT_OF_LINE = {find("setBits"), find("hasBits")};

  private WordProbes() {}

  static boolean add(Placement placement, BlockArray array, long first) {
    return call(OUT_OF_LINE[0], placement, array, first);
  }

  static boolean contains(Placement placement, BlockArray array, long first) {
    return call(OUT_OF_LINE[1], placement, array, first);
  }

  static boolean setBits(Placement placement, BlockArray array, long first) {
    boolean fresh = false;
    for (int round = 0; round < placement.rounds(); round++) {
      long hash = Placement.round(first, round);
      long at = placement.block(hash) * Block.WORDS;
      for (int word = 0; word < Block.WORDS; word++) {
        long clear = Block.mask((int) hash, word) & ~array.word(at + word);
        array.flip(at + word, clear);
        fresh |= clear != 0;
      }
    }
    return fresh;
  }

  static boolean hasBits(Placement placement, BlockArray array, long first) {
    for (int round = 0; round < placement.rounds(); round++) {
      long hash = Placement.round(first, round);
      long at = placement.block(hash) * Block.WORDS;
      for (int word = 0; word < Block.WORDS; word++) {
        if (!array.hasAll(at + word, Block.mask((int) hash, word))) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean call(
      MethodHandle probe, Placement placement, BlockArray array, long first) {
    try {
      return (boolean) probe.invokeExact(placement, array, first);
    } catch (Throwable e) {
      throw Handles.unchecked(e);
    }
  }

  private static MethodHandle find(String name) {
    return Handles.findStatic(
        MethodHandles.lookup(),
        WordProbes.class,
        name,
        MethodType.methodType(boolean.class, Placement.class, BlockArray.class, long.class));
  }
}
