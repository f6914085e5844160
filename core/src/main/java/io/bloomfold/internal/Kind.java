package io.bloomfold.internal;

import io.bloomfold.BitmapFilter;
import io.bloomfold.BloomFilter;
import io.bloomfold.ConcurrentBloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.ScalableBloomFilter;
import java.util.Arrays;
import java.util.Locale;

/** The kinds of filter, and the merge that they share though their interface is read-only. */
public enum Kind {
  PLAIN(BloomFilter.class),
  COUNTING(CountingBloomFilter.class),
  SCALABLE(ScalableBloomFilter.class),
  BITMAP(BitmapFilter.class),
  CONCURRENT(ConcurrentBloomFilter.class);

  private final Class<? extends Filter> type;

  Kind(Class<? extends Filter> type) {
    this.type = type;
  }

  public static Kind of(Filter filter) {
    return Arrays.stream(values())
        .filter(kind -> kind.type.isInstance(filter))
        .findAny()
        .orElseThrow();
  }

  public static void merge(Filter into, Filter from) {
    if (of(into) != of(from)) {
      throw new IllegalArgumentException(
          "cannot merge: kinds differ (" + of(into) + " and " + of(from) + ")");
    }
    switch (of(into)) {
      case PLAIN -> ((BloomFilter) into).merge((BloomFilter) from);
      case COUNTING -> ((CountingBloomFilter) into).merge((CountingBloomFilter) from);
      case SCALABLE -> ((ScalableBloomFilter) into).merge((ScalableBloomFilter) from);
      case BITMAP -> ((BitmapFilter) into).merge((BitmapFilter) from);
      case CONCURRENT -> ((ConcurrentBloomFilter) into).merge((ConcurrentBloomFilter) from);
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
