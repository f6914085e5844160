package io.bloomfold;

import static io.bloomfold.Fixtures.assertAllFound;
import static io.bloomfold.Fixtures.bytesOf;
import static io.bloomfold.Fixtures.filterOf;
import static io.bloomfold.Fixtures.randomKeys;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConcurrentBloomFilterTest extends HashedFilterContract<ConcurrentBloomFilter> {
  @Override
  ConcurrentBloomFilter create(long expectedKeys, double fpp) {
    return ConcurrentBloomFilter.create(expectedKeys, fpp);
  }

  @Override
  void merge(ConcurrentBloomFilter into, ConcurrentBloomFilter from) {
    into.merge(from);
  }

  /** The threads meet every few keys, so that they really race on the same ones. */
  @ParameterizedTest
  @ValueSource(doubles = {0.01, 1e-6})
  void racingThreadsCallAKeyNewAtMostOnceAndLoseNoBit(double fpp) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(2);
    try {
      for (int seed = 0; seed < 20; seed++) {
        long[] keys = randomKeys(seed, 10_000);
        ConcurrentBloomFilter filter = create(keys.length, fpp);
        AtomicIntegerArray calledNew = new AtomicIntegerArray(keys.length);
        AtomicInteger arrived = new AtomicInteger();
        Callable<Boolean> adder =
            () -> {
              boolean allFound = true;
              for (int i = 0; i < keys.length; i++) {
                if (i % 20 == 0) {
                  arrived.incrementAndGet();
                  while (arrived.get() < 2 * (i / 20 + 1)) {
                    Thread.yield();
                  }
                }
                calledNew.addAndGet(i, filter.add(keys[i]) ? 1 : 0);
                allFound &= filter.mightContain(keys[i]);
              }
              return allFound;
            };
        for (Future<Boolean> allFound : threads.invokeAll(List.of(adder, adder))) {
          assertThat(allFound.get()).isTrue();
        }
        assertThat(IntStream.range(0, keys.length).map(calledNew::get).max()).hasValue(1);
        assertThat(IntStream.range(0, keys.length).map(calledNew::get).sum())
            .isGreaterThan((int) (keys.length * (1 - fpp)) - 1);
        assertThat(filter.toBloomFilter()).isEqualTo(filterOf(filter.shape(), keys));
      }
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void aWriteBesideAddsIsAValidFilterOfTheEarlierKeys() throws IOException {
    ConcurrentBloomFilter filter = create(5_000_000, 0.01);
    long[] earlier = randomKeys(1, 1000);
    filter.addAll(earlier);
    CompletableFuture<Void> adding =
        CompletableFuture.runAsync(() -> LongStream.range(0, 2_000_000).forEach(filter::add));
    do {
      assertAllFound(Fixtures.read(bytesOf(filter)), earlier);
    } while (!adding.isDone());
    adding.join();
  }

  @Test
  void parallelStreamsCollectTheSequentialFilter() {
    Shape shape = Shape.of(200_000, 0.001);
    long[] keys = randomKeys(2, 200_000);
    assertThat(LongStream.of(keys).boxed().parallel().collect(FilterCollectors.ofIntegers(shape)))
        .isEqualTo(filterOf(shape, keys));
    BloomFilter texts = BloomFilter.create(shape);
    List<String> words = LongStream.of(keys).mapToObj(Long::toString).toList();
    words.forEach(texts::add);
    assertThat(words.parallelStream().collect(FilterCollectors.ofText(shape))).isEqualTo(texts);
    assertThat(
            words.parallelStream()
                .map(word -> word.getBytes(StandardCharsets.UTF_8))
                .collect(FilterCollectors.ofBytes(shape)))
        .isEqualTo(texts);
  }
}
