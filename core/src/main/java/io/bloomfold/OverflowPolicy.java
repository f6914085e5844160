package io.bloomfold;

/** What a {@link CountingBloomFilter} does when a counter is full. A counter never wraps. */
public enum OverflowPolicy {
  /**
   * The counter stays full for good, and is never decremented. No key is lost, but keys that use it
   * may still be found after their removal.
   */
  STICK,

  /** An add or a merge that would pass the maximum throws, and leaves the filter unchanged. */
  THROW
}
