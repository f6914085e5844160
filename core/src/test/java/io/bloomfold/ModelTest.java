package io.bloomfold;

import static io.bloomfold.Fixtures.assertAllFound;
import static io.bloomfold.Fixtures.bytesOf;
import static io.bloomfold.Fixtures.filterOf;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Drives every kind through random steps beside a multiset, and never accepts a false negative. */
class ModelTest {
  private static final Shape SHAPE = Shape.ofBlocks(50, 12, 2);

  enum Action {
    ADD,
    ADD_MANY_TIMES,
    REMOVE,
    MERGE,
    FOLD,
    SAVE
  }

  record Step(Action action, long key) {}

  @Provide
  Arbitrary<List<Step>> steps() {
    return Combinators.combine(Arbitraries.of(Action.class), Arbitraries.longs().between(-40, 40))
        .as(Step::new)
        .list()
        .ofMaxSize(120);
  }

  @Property(seed = "1", tries = 300)
  void noKindLosesAKey(@ForAll("steps") List<Step> steps) throws IOException {
    Filters filters = new Filters();
    for (Step step : steps) {
      switch (step.action) {
        case ADD -> filters.add(step.key);
        case ADD_MANY_TIMES -> LongStream.range(0, 9).forEach(time -> filters.add(step.key));
        case REMOVE -> filters.remove(step.key);
        case MERGE -> {
          Filters other = new Filters();
          LongStream.range(step.key, step.key + 6).forEach(other::add);
          filters.merge(other);
        }
        case FOLD -> filters.assertHoldsAll(filters.counting.toBloomFilter().fold(0.3));
        default -> filters.reload();
      }
      filters.check();
    }
  }

  /** One filter of each kind, and the truth. */
  private static final class Filters {
    final Map<Long, Integer> counts = new HashMap<>();
    BloomFilter plain = BloomFilter.create(SHAPE);
    CountingBloomFilter counting = CountingBloomFilter.create(SHAPE, 4, OverflowPolicy.STICK);
    ScalableBloomFilter scalable = ScalableBloomFilter.create(2, 0.05);
    ConcurrentBloomFilter concurrent = ConcurrentBloomFilter.create(SHAPE);
    BitmapFilter bitmap = BitmapFilter.create();

    void add(long key) {
      counts.merge(key, 1, Integer::sum);
      List.of(plain, counting, scalable, concurrent).forEach(filter -> filter.add(key));
      bitmap.add(key);
    }

    void remove(long key) {
      if (counts.getOrDefault(key, 0) > 0) {
        counts.merge(key, -1, Integer::sum);
        assertThat(counting.remove(key)).isTrue();
      } else if (!counting.mightContain(key)) {
        assertThat(counting.remove(key)).isFalse();
      }
    }

    void merge(Filters other) {
      other.counts.forEach((key, count) -> counts.merge(key, count, Integer::sum));
      plain.merge(other.plain);
      counting.merge(other.counting);
      scalable.mergeAcceptingHigherRate(other.scalable);
      concurrent.merge(other.concurrent);
      bitmap.merge(other.bitmap);
    }

    void reload() throws IOException {
      plain = (BloomFilter) Fixtures.read(bytesOf(plain));
      counting = (CountingBloomFilter) Fixtures.read(bytesOf(counting));
      scalable = (ScalableBloomFilter) Fixtures.read(bytesOf(scalable));
      concurrent = (ConcurrentBloomFilter) Fixtures.read(bytesOf(concurrent));
      bitmap = (BitmapFilter) Fixtures.read(bytesOf(bitmap));
    }

    long[] present() {
      return counts.keySet().stream()
          .filter(key -> counts.get(key) > 0)
          .mapToLong(key -> key)
          .toArray();
    }

    void assertHoldsAll(Filter filter) {
      assertAllFound(filter, present());
    }

    void check() {
      long[] everAdded = counts.keySet().stream().mapToLong(key -> key).toArray();
      List.of(plain, scalable, concurrent, bitmap)
          .forEach(filter -> assertAllFound(filter, everAdded));
      assertThat(bitmap.approximateCount()).isEqualTo(everAdded.length);
      assertThat(counts.entrySet())
          .allMatch(entry -> counting.count(entry.getKey()) >= entry.getValue());
      assertHoldsAll(counting);
      if (counting.stuckCounters() == 0) {
        assertThat(counting.fill()).isEqualTo(filterOf(SHAPE, present()).fill());
      }
    }
  }
}
