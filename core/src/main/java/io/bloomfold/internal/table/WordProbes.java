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
 * this code inlined beside it, a dense add takes about a quarter longer for the rest of the run. So
 * the calls go through handles in an array, which the JIT never takes for constants.
 */
final class WordProbes {
  private static final MethodHandle[] OUT_OF_LINE = {find("setBits"), find("hasBits")};

  private WordProbes() {}

  static boolean add(BloomTable table, long first) {
    return call(OUT_OF_LINE[0], table, first);
  }

  static boolean contains(BloomTable table, long first) {
    return call(OUT_OF_LINE[1], table, first);
  }

  static boolean setBits(BloomTable table, long first) {
    Placement placement = table.placement();
    boolean fresh = false;
    for (int round = 0; round < placement.rounds(); round++) {
      long hash = Placement.round(first, round);
      long at = placement.block(hash) * Block.WORDS;
      for (int word = 0; word < Block.WORDS; word++) {
        long clear = Block.mask((int) hash, word) & ~table.array().word(at + word);
        table.array().flip(at + word, clear);
        fresh |= clear != 0;
      }
    }
    return fresh;
  }

  static boolean hasBits(BloomTable table, long first) {
    Placement placement = table.placement();
    for (int round = 0; round < placement.rounds(); round++) {
      long hash = Placement.round(first, round);
      long at = placement.block(hash) * Block.WORDS;
      for (int word = 0; word < Block.WORDS; word++) {
        if (!table.array().hasAll(at + word, Block.mask((int) hash, word))) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean call(MethodHandle probe, BloomTable table, long first) {
    try {
      return (boolean) probe.invokeExact(table, first);
    } catch (Throwable e) {
      throw Handles.unchecked(e);
    }
  }

  private static MethodHandle find(String name) {
    return Handles.findStatic(
        MethodHandles.lookup(),
        WordProbes.class,
        name,
        MethodType.methodType(boolean.class, BloomTable.class, long.class));
  }
}
