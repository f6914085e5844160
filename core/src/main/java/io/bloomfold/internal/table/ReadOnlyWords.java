package io.bloomfold.internal.table;

/** A filter's words, somewhere other than in one array. */
public interface ReadOnlyWords {
  long word(long index);

  /** Returns whether all of the mask's bits are set in a word. */
  default boolean hasAll(long index, long mask) {
    return (word(index) & mask) == mask;
  }

  /** Returns true only if a slice has no bit set. */
  boolean isEmpty(long slice);

  /** Sets the bits of a slice in {@code target}. */
  void orInto(long slice, Slice target);

  long heapBytes();

  static UnsupportedOperationException refusal() {
    return new UnsupportedOperationException("a mapped filter is read-only; change its copy()");
  }
}
