package io.bloomfold;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A batch takes another path for each size of filter: cached, large, and sparse at first. */
class BatchTest {
  @ParameterizedTest
  @CsvSource({"1000, 0.01", "250000, 1e-9", "2000000, 0.01", "3000000, 1e-6"})
  void batchesGiveWhatSingleCallsGive(int size, double fpp) {
    long[] keys = new SplittableRandom(size).longs(400_000, 0, 1_000_000).toArray();
    long[] asked = LongStream.range(0, 100_000).toArray();
    List<Supplier<HashedFilter>> kinds =
        List.of(
            () -> BloomFilter.create(size, fpp),
            () -> CountingBloomFilter.create(size, fpp),
            () -> ConcurrentBloomFilter.create(size, fpp),
            () -> ScalableBloomFilter.create(size, fpp));
    for (Supplier<HashedFilter> kind : kinds) {
      HashedFilter single = kind.get();
      HashedFilter batched = kind.get();
      for (long[] part : List.of(Arrays.copyOf(keys, 100), keys)) {
        LongStream.of(part).forEach(single::add);
        batched.addAll(part);
        boolean[] found = new boolean[asked.length];
        batched.mightContain(asked, found);
        assertThat(batched).isEqualTo(single);
        assertThat(LongStream.of(part).allMatch(single::mightContain)).isTrue();
        assertThat(LongStream.of(asked).filter(key -> found[(int) key] != single.mightContain(key)))
            .isEmpty();
      }
    }
  }
}
