package io.bloomfold.internal.table;

import io.bloomfold.internal.kernel.Block;
import java.util.stream.IntStream;

/** The plain filter that counters imply: a bit is set where its counter is not zero. */
record NonZeroCounters(BlockArray planes, int bits) implements ReadOnlyWords {
  @Override
  public long word(long index) {
    long first = index / Block.WORDS * bits * Block.WORDS + index % Block.WORDS;
    long any = 0;
    for (long plane = 0; plane < bits; plane++) {
      any |= planes.word(first + plane * Block.WORDS);
    }
    return any;
  }

  @Override
  public boolean isEmpty(long slice) {
    return filledSources(slice).findAny().isEmpty();
  }

  @Override
  public void orInto(long slice, Slice target) {
    for (int index : filledSources(slice).toArray()) {
      Slice source = planes.slice(index);
      int next = target.offset + index % bits * (Slice.WORDS / bits);
      for (int group = 0; group < source.length; group += bits * Block.WORDS) {
        for (int word = 0; word < Block.WORDS; word++) {
          target.words[next++] |= Planes.nonZero(source.words, source.offset + group + word, bits);
        }
      }
    }
  }

  @Override
  public long heapBytes() {
    return 0;
  }

  private IntStream filledSources(long slice) {
    int first = (int) slice * bits;
    return IntStream.range(first, Math.min(first + bits, planes.sliceCount()))
        .filter(index -> !planes.isEmpty(index));
  }
}
