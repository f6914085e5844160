package io.bloomfold;

import java.util.function.BiConsumer;
import java.util.stream.Collector;

/**
 * Collects a stream into a plain filter. The threads of a parallel stream share one filter, so the
 * memory is that of the result, and the result equals a sequential build.
 */
public final class FilterCollectors {
  private FilterCollectors() {}

  /** Collects integer keys. */
  public static Collector<Long, ?, BloomFilter> ofIntegers(Shape shape) {
    return collector(shape, (filter, key) -> filter.add(key.longValue()));
  }

  /** Collects text keys. */
  public static Collector<CharSequence, ?, BloomFilter> ofText(Shape shape) {
    return collector(shape, (filter, key) -> filter.add(key));
  }

  /** Collects binary keys. */
  public static Collector<byte[], ?, BloomFilter> ofBytes(Shape shape) {
    return collector(shape, (filter, key) -> filter.add(key));
  }

  private static <T> Collector<T, ?, BloomFilter> collector(
      Shape shape, BiConsumer<ConcurrentBloomFilter, T> add) {
    return Collector.of(
        () -> ConcurrentBloomFilter.create(shape),
        add,
        (one, other) -> {
          one.merge(other);
          return one;
        },
        ConcurrentBloomFilter::view,
        Collector.Characteristics.CONCURRENT,
        Collector.Characteristics.UNORDERED);
  }
}
