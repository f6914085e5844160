package io.bloomfold.internal.table;

import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.kernel.Placement;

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
   * Takes over an array of counters.
   *
   * @param sticky whether a full counter stays full for good, or refuses to be added to
   */
  public CounterTable(Placement placement, int bits, boolean sticky, BlockArray planes) {
    this.placement = placement;
    this.bits = bits;
    this.sticky = sticky;
    this.planes = planes;
    BlockArray view = new BlockArray(placement.blocks(), new NonZeroCounters(planes, bits));
    this.plain = new BloomTable(placement, planes.isWritable() ? view.copy() : view);
  }

  public BloomTable plain() {
    return plain;
  }

  public BlockArray planes() {
    return planes;
  }

  /** Counts a value, or changes nothing and returns false if a counter refuses. */
  public boolean add(long value) {
    return change(value, UP);
  }

  /** Uncounts a value, or changes nothing and returns false if it is certainly absent. */
  public boolean remove(long value) {
    return change(value, DOWN);
  }

  /** Starts loading the counters and the plain blocks of a batch. */
  public void touch(Batch batch) {
    long[] counters = planes.dense();
    long[] words = plain.array().dense();
    for (int round = 0; counters != null && words != null && round < placement.rounds(); round++) {
      batch.locate(placement, round);
      batch.touch(words, batch.size);
      for (int line = 0; line < bits; line += 2) {
        for (int i = 0; i < batch.size; i++) {
          batch.offsets[i] = BlockArray.offset(placement.block(batch.hashes[i]) * bits + line);
        }
        batch.touch(counters, batch.size);
      }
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
    if (words == null) {
      return changeCopy(block, (int) hash, direction);
    }
    int at = BlockArray.offset(block * bits);
    return changeGroup(words, at, block, (int) hash, direction);
  }

  private boolean changeCopy(long block, int hash, long direction) {
    planes.requireWritable();
    long[] before = gather(block);
    long[] after = before.clone();
    boolean changed = changeGroup(after, 0, block, hash, direction);
    for (int i = 0; i < after.length; i++) {
      planes.flip(block * after.length + i, before[i] ^ after[i]);
    }
    return changed;
  }

  private boolean changeGroup(long[] words, int at, long block, int hash, long direction) {
    if ((direction == DOWN || !sticky) && refuses(words, at, hash, direction)) {
      return false;
    }
    for (int word = 0; word < Block.WORDS; word++) {
      long mask = Block.mask(hash, word);
      long nonZero =
          bits == 4
              ? changeWord(words, at + word, 4, mask, direction)
              : changeWord(words, at + word, bits, mask, direction);
      plain.array().set(block * Block.WORDS + word, nonZero);
    }
    return true;
  }

  /**
   * Returns the word's counters that are not zero afterwards. A constant width unrolls its loops.
   */
  private long changeWord(long[] words, int at, int width, long mask, long direction) {
    long stuck = sticky ? Planes.full(words, at, width) : 0;
    Planes.step(words, at, width, mask & ~stuck, direction);
    return Planes.nonZero(words, at, width);
  }

  private boolean refuses(long[] words, int at, int hash, long direction) {
    long blocked = 0;
    for (int word = 0; word < Block.WORDS; word++) {
      long atLimit =
          direction == UP
              ? Planes.full(words, at + word, bits)
              : ~Planes.nonZero(words, at + word, bits);
      blocked |= Block.mask(hash, word) & atLimit;
    }
    return blocked != 0;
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
