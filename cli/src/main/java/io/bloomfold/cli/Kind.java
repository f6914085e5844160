package io.bloomfold.cli;

import io.bloomfold.BitmapFilter;
import io.bloomfold.BloomFilter;
import io.bloomfold.ConcurrentBloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.ScalableBloomFilter;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Consumer;

/** The kinds of filter, and the changes that they share though their interface is read-only. */
enum Kind {
  PLAIN(BloomFilter.class),
  COUNTING(CountingBloomFilter.class),
  SCALABLE(ScalableBloomFilter.class),
  BITMAP(BitmapFilter.class),
  CONCURRENT(ConcurrentBloomFilter.class);

  private final Class<? extends Filter> type;

  Kind(Class<? extends Filter> type) {
    this.type = type;
  }

  static Kind of(Filter filter) {
    return Arrays.stream(values())
        .filter(kind -> kind.type.isInstance(filter))
        .findAny()
        .orElseThrow();
  }

  static void addAll(Filter filter, LineKey key, long[] values) {
    boolean text = key == LineKey.TEXT;
    Consumer<long[]> add =
        switch (of(filter)) {
          case PLAIN ->
              text ? ((BloomFilter) filter)::addAllHashes : ((BloomFilter) filter)::addAll;
          case COUNTING ->
              text
                  ? ((CountingBloomFilter) filter)::addAllHashes
                  : ((CountingBloomFilter) filter)::addAll;
          case SCALABLE ->
              text
                  ? ((ScalableBloomFilter) filter)::addAllHashes
                  : ((ScalableBloomFilter) filter)::addAll;
          case CONCURRENT ->
              text
                  ? ((ConcurrentBloomFilter) filter)::addAllHashes
                  : ((ConcurrentBloomFilter) filter)::addAll;
          case BITMAP -> ((BitmapFilter) filter)::addAll;
        };
    add.accept(values);
  }

  static void merge(Filter into, Filter from, boolean acceptHigherRate) {
    if (of(into) != of(from)) {
      throw new IllegalArgumentException(
          "cannot merge: kinds differ (" + of(into) + " and " + of(from) + ")");
    }
    switch (of(into)) {
      case PLAIN -> ((BloomFilter) into).merge((BloomFilter) from);
      case COUNTING -> ((CountingBloomFilter) into).merge((CountingBloomFilter) from);
      case CONCURRENT -> ((ConcurrentBloomFilter) into).merge((ConcurrentBloomFilter) from);
      case BITMAP -> ((BitmapFilter) into).merge((BitmapFilter) from);
      case SCALABLE -> {
        if (acceptHigherRate) {
          ((ScalableBloomFilter) into).mergeAcceptingHigherRate((ScalableBloomFilter) from);
        } else {
          ((ScalableBloomFilter) into).merge((ScalableBloomFilter) from);
        }
      }
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
