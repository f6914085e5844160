package io.bloomfold.internal.table;

import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.kernel.Kernels;
import io.bloomfold.internal.kernel.Placement;

/** A split-block Bloom filter of 64-bit values: the engine under every kind of filter. */
public record BloomTable(Placement placement, BlockArray array) {

  /** Adds a value, and returns whether any of its bits was clear. */
  public boolean add(long value) {
    long[] words = array.dense();
    long first = placement.first(value);
    if (words == null) {
      return WordProbes.add(placement, array, first);
    }
    boolean fresh = Kernels.ACTIVE.set(words, offset(first), (int) first);
    return placement.rounds() == 1 ? fresh : addLaterRounds(words, first) || fresh;
  }

  public boolean contains(long value) {
    long[] words = array.dense();
    long first = placement.first(value);
    if (words == null) {
      return WordProbes.contains(placement, array, first);
    }
    boolean found = Kernels.ACTIVE.test(words, offset(first), (int) first);
    return placement.rounds() == 1 ? found : found && containsLaterRounds(words, first);
  }

  /** Prepares for this many more keys. */
  public void expectKeys(long keys) {
    array.expectBits(keys * placement.rounds() * Block.LANES);
  }

  /** Returns whether the table fits a core's cache, where a call for each key is fastest. */
  public boolean isCached() {
    long[] words = array.dense();
    return words != null && !BlockArray.isLarge(words);
  }

  public void add(Batch batch) {
    long[] words = array.dense();
    if (words == null || isCached()) {
      for (int i = 0; i < batch.size; i++) {
        add(batch.values[i]);
      }
      return;
    }
    for (int round = 0; round < placement.rounds(); round++) {
      batch.locate(placement, round, words);
      Kernels.ACTIVE.setAll(words, batch.offsets, batch.hashes, batch.size);
    }
  }

  /** Starts loading every block of a batch's keys. */
  public void touch(Batch batch) {
    long[] words = array.dense();
    for (int round = 0; words != null && round < placement.rounds(); round++) {
      batch.locate(placement, round, words);
    }
  }

  /** Answers in {@link Batch#found}. */
  public void contains(Batch batch) {
    long[] words = array.dense();
    if (words == null || isCached()) {
      for (int i = 0; i < batch.size; i++) {
        batch.found[i] = contains(batch.values[i]);
      }
      return;
    }
    batch.locate(placement, 0, words);
    Kernels.ACTIVE.testAll(words, batch.offsets, batch.hashes, batch.found, batch.size);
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
      fresh |= Kernels.ACTIVE.set(words, offset(hash), (int) hash);
    }
    return fresh;
  }

  boolean containsLaterRounds(long[] words, long first) {
    for (int round = 1; round < placement.rounds(); round++) {
      long hash = Placement.round(first, round);
      if (!Kernels.ACTIVE.test(words, offset(hash), (int) hash)) {
        return false;
      }
    }
    return true;
  }

  /** Runs a later round for the keys that passed so far. */
  private void retestSurvivors(long[] words, Batch batch, int round) {
    int survivors = 0;
    for (int i = 0; i < batch.size; i++) {
      if (batch.found[i]) {
        batch.hashes[survivors++] = Placement.round(placement.first(batch.values[i]), round);
      }
    }
    batch.touch(placement, words, survivors);
    Kernels.ACTIVE.testAll(words, batch.offsets, batch.hashes, batch.passed, survivors);
    for (int i = 0, next = 0; next < survivors; i++) {
      if (batch.found[i]) {
        batch.found[i] = batch.passed[next++];
      }
    }
  }
}
