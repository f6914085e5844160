package io.bloomfold.internal.table;

import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.kernel.Kernel;
import io.bloomfold.internal.kernel.Placement;

/** A split-block Bloom filter of 64-bit values: the engine under every kind of filter. */
public final class BloomTable {
  private final Placement placement;
  private final BlockArray array;

  public BloomTable(Placement placement, BlockArray array) {
    this.placement = placement;
    this.array = array;
  }

  public Placement placement() {
    return placement;
  }

  public BlockArray array() {
    return array;
  }

  /** Adds a value, and returns whether any of its bits was clear. */
  public boolean add(long value) {
    long[] words = array.dense();
    long first = placement.first(value);
    if (words == null) {
      return addByWord(first);
    }
    boolean fresh = Kernel.ACTIVE.set(words, offset(first), (int) first);
    return placement.rounds() == 1 ? fresh : addLaterRounds(words, first) || fresh;
  }

  public boolean contains(long value) {
    long[] words = array.dense();
    long first = placement.first(value);
    if (words == null) {
      return containsByWord(first);
    }
    boolean found = Kernel.ACTIVE.test(words, offset(first), (int) first);
    return placement.rounds() == 1 ? found : found && containsLaterRounds(words, first);
  }

  /** Prepares for this many more keys. */
  public void expectKeys(long keys) {
    array.expectBits(keys * placement.rounds() * Block.LANES);
  }

  public void add(Batch batch) {
    long[] words = array.dense();
    if (words == null) {
      for (int i = 0; i < batch.size; i++) {
        add(batch.values[i]);
      }
      return;
    }
    for (int round = 0; round < placement.rounds(); round++) {
      batch.locate(placement, round);
      batch.touch(words, batch.size);
      setAll(words, batch.offsets, batch.hashes, batch.size);
    }
  }

  /** Answers in {@link Batch#found}. */
  public void contains(Batch batch) {
    long[] words = array.dense();
    if (words == null) {
      for (int i = 0; i < batch.size; i++) {
        batch.found[i] = contains(batch.values[i]);
      }
      return;
    }
    batch.locate(placement, 0);
    batch.touch(words, batch.size);
    testAll(words, batch.offsets, batch.hashes, batch.found, batch.size);
    for (int round = 1; round < placement.rounds(); round++) {
      retestSurvivors(words, batch, round);
    }
  }

  private int offset(long hash) {
    return BlockArray.offset(placement.block(hash));
  }

  private boolean addLaterRounds(long[] words, long first) {
    boolean fresh = false;
    for (int round = 1; round < placement.rounds(); round++) {
      long hash = Placement.round(first, round);
      fresh |= Kernel.ACTIVE.set(words, offset(hash), (int) hash);
    }
    return fresh;
  }

  private boolean containsLaterRounds(long[] words, long first) {
    for (int round = 1; round < placement.rounds(); round++) {
      long hash = Placement.round(first, round);
      if (!Kernel.ACTIVE.test(words, offset(hash), (int) hash)) {
        return false;
      }
    }
    return true;
  }

  private static void setAll(long[] words, int[] offsets, long[] hashes, int count) {
    for (int i = 0; i < count; i++) {
      Kernel.ACTIVE.set(words, offsets[i], (int) hashes[i]);
    }
  }

  private static void testAll(
      long[] words, int[] offsets, long[] hashes, boolean[] found, int count) {
    for (int i = 0; i < count; i++) {
      found[i] = Kernel.ACTIVE.test(words, offsets[i], (int) hashes[i]);
    }
  }

  /** Runs a later round for the keys that passed so far. The batch holds first-round hashes. */
  private void retestSurvivors(long[] words, Batch batch, int round) {
    int survivors = 0;
    for (int i = 0; i < batch.size; i++) {
      if (batch.found[i]) {
        batch.offsets[survivors++] = offset(Placement.round(batch.hashes[i], round));
      }
    }
    batch.touch(words, survivors);
    for (int i = 0, next = 0; next < survivors; i++) {
      if (batch.found[i]) {
        int hash = (int) Placement.round(batch.hashes[i], round);
        batch.found[i] = Kernel.ACTIVE.test(words, batch.offsets[next++], hash);
      }
    }
  }

  private boolean addByWord(long first) {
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

  private boolean containsByWord(long first) {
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
}
