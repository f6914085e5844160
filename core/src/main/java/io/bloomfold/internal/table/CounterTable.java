package io.bloomfold.internal.table;

import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.kernel.Kernels;
import io.bloomfold.internal.kernel.Placement;
import java.util.Arrays;

/**
 * A counter for each bit of a plain filter, and that plain filter beside them. Look-ups use only
 * the plain one, so they cost what they cost there. Only the counters are stored.
 */
public final class CounterTable {
  private static final long UP = 0;
  private static final long DOWN = -1;

  private final Placement placement;
  private final int bits;
  private final boolean sticky;
  private final BlockArray planes;
  private final BloomTable plain;

  /**
   * Whether a change is one call of the kernel. Counters rarely fit a cache, and only with so few
   * instructions a key can the CPU overlap the misses of successive keys.
   */
  private final boolean oneStep;

  /** How an add ended. */
  public enum Added {
    NEW,
    KNOWN,
    /** A counter is full and does not stick. Nothing has changed. */
    REFUSED
  }

  /**
   * Takes over an array of counters.
   *
   * @param sticky whether a full counter stays full for good, or refuses to be added to
   */
  public CounterTable(Placement placement, int bits, boolean sticky, BlockArray planes) {
    this.placement = placement;
    this.bits = bits;
    this.sticky = sticky;
    this.planes = planes;
    this.oneStep = bits == 4 && sticky && placement.rounds() == 1;
    BlockArray view = new BlockArray(placement.blocks(), new NonZeroCounters(planes, bits));
    this.plain = new BloomTable(placement, planes.isWritable() ? view.copy() : view);
  }

  public BloomTable plain() {
    return plain;
  }

  public BlockArray planes() {
    return planes;
  }

  /** Counts a value. */
  public Added add(long value) {
    long[] words = planes.dense();
    long[] present = plain.array().dense();
    if (!oneStep || words == null || present == null) {
      return addByRounds(value);
    }
    long hash = placement.first(value);
    long block = placement.block(hash);
    boolean known =
        Kernels.ACTIVE.count(
            words, BlockArray.offset(block * 4), present, BlockArray.offset(block), (int) hash, UP);
    return known ? Added.KNOWN : Added.NEW;
  }

  /** Uncounts a value, or changes nothing and returns false if it is certainly absent. */
  public boolean remove(long value) {
    long[] words = planes.dense();
    long[] present = plain.array().dense();
    if (!oneStep || words == null || present == null) {
      return change(value, DOWN);
    }
    long hash = placement.first(value);
    long block = placement.block(hash);
    return Kernels.ACTIVE.count(
        words, BlockArray.offset(block * 4), present, BlockArray.offset(block), (int) hash, DOWN);
  }

  /** Starts loading the counters and the plain blocks of a batch. */
  public void touch(Batch batch) {
    long[] counters = planes.dense();
    long[] words = plain.array().dense();
    if (counters == null || words == null || !BlockArray.isLarge(words)) {
      return;
    }
    for (int round = 0; round < placement.rounds(); round++) {
      batch.locate(placement, round, words);
      batch.touchCounters(placement, counters, bits);
    }
  }

  /** Returns the smallest of a value's counters. */
  public int count(long value) {
    int least = maximum();
    for (long position : placement.positions(value)) {
      long[] group = gather(position / Block.BITS);
      int bit = (int) (position % Block.BITS);
      least = Math.min(least, Planes.value(group, bit / Long.SIZE, bits, bit % Long.SIZE));
    }
    return least;
  }

  public int maximum() {
    return (1 << bits) - 1;
  }

  public long fullCounters() {
    return planes.filledSlices().mapToLong(i -> Planes.countFull(planes.slice(i), bits)).sum();
  }

  /** Adds another table's counters, or changes nothing and returns false if a counter refuses. */
  public boolean merge(CounterTable other) {
    if (!sticky
        && other
            .planes
            .filledSlices()
            .anyMatch(i -> Planes.overflows(planes.slice(i), other.planes.slice(i), bits))) {
      return false;
    }
    planes.merge(other.planes, (target, operand) -> Planes.add(target, operand, bits));
    plain.array().merge(other.plain.array(), Slice::or);
    return true;
  }

  /** Takes away another table's counts, or changes nothing and returns false if it has too few. */
  public boolean subtract(CounterTable other) {
    if (!other
        .planes
        .filledSlices()
        .allMatch(
            i -> Planes.subtract(planes.slice(i).copy(), other.planes.slice(i), bits, sticky))) {
      return false;
    }
    planes.merge(other.planes, (target, operand) -> Planes.subtract(target, operand, bits, sticky));
    plain.array().and(new BlockArray(placement.blocks(), new NonZeroCounters(planes, bits)));
    return true;
  }

  private Added addByRounds(long value) {
    Added added = plain.contains(value) ? Added.KNOWN : Added.NEW;
    return change(value, UP) ? added : Added.REFUSED;
  }

  private boolean change(long value, long direction) {
    long first = placement.first(value);
    for (int round = 0; round < placement.rounds(); round++) {
      // Two rounds can share a counter, so each is checked only after those before it have run.
      if (!changeRound(Placement.round(first, round), direction)) {
        for (int done = round - 1; done >= 0; done--) {
          changeRound(Placement.round(first, done), ~direction);
        }
        return false;
      }
    }
    return true;
  }

  private boolean changeRound(long hash, long direction) {
    long block = placement.block(hash);
    long[] words = planes.dense();
    long[] present = plain.array().dense();
    if (words == null || present == null) {
      return changeCopy(block, (int) hash, direction);
    }
    return changeGroup(
        words,
        BlockArray.offset(block * bits),
        present,
        BlockArray.offset(block),
        (int) hash,
        direction);
  }

  private boolean changeCopy(long block, int hash, long direction) {
    planes.requireWritable();
    long[] before = gather(block);
    long[] after = before.clone();
    long[] present = new long[Block.WORDS];
    Arrays.setAll(present, word -> Planes.nonZero(before, word, bits));
    boolean changed = changeGroup(after, 0, present, 0, hash, direction);
    for (int i = 0; i < after.length; i++) {
      planes.flip(block * after.length + i, before[i] ^ after[i]);
    }
    for (int word = 0; word < Block.WORDS; word++) {
      long index = block * Block.WORDS + word;
      plain.array().flip(index, Planes.nonZero(before, word, bits) ^ present[word]);
    }
    return changed;
  }

  /** Changes the counters at {@code words[at]}, and their plain block at {@code present[to]}. */
  private boolean changeGroup(
      long[] words, int at, long[] present, int to, int hash, long direction) {
    if (bits == 4 && sticky) {
      return Kernels.ACTIVE.count(words, at, present, to, hash, direction) || direction == UP;
    }
    if (direction == DOWN
        ? !Kernels.ACTIVE.test(present, to, hash)
        : !sticky && anyFull(words, at, hash)) {
      return false;
    }
    for (int word = 0; word < Block.WORDS; word++) {
      long stuck = sticky ? Planes.full(words, at + word, bits) : 0;
      Planes.step(words, at + word, bits, Block.mask(hash, word) & ~stuck, direction);
      present[to + word] = Planes.nonZero(words, at + word, bits);
    }
    return true;
  }

  private boolean anyFull(long[] words, int at, int hash) {
    long full = 0;
    for (int word = 0; word < Block.WORDS; word++) {
      full |= Block.mask(hash, word) & Planes.full(words, at + word, bits);
    }
    return full != 0;
  }

  /** Copies the planes of one block's counters. */
  private long[] gather(long block) {
    long[] group = new long[bits * Block.WORDS];
    for (int i = 0; i < group.length; i++) {
      group[i] = planes.word(block * group.length + i);
    }
    return group;
  }
}
