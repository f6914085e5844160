package io.bloomfold;

import static io.bloomfold.Fixtures.assertAllFound;
import static io.bloomfold.Fixtures.bytesOf;
import static io.bloomfold.Fixtures.countFound;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BitmapFilterTest extends FilterContract<BitmapFilter> {
  @Override
  BitmapFilter create(long expectedKeys, double fpp) {
    return BitmapFilter.create();
  }

  @Override
  void merge(BitmapFilter into, BitmapFilter from) {
    into.merge(from);
  }

  @Override
  void addAll(BitmapFilter filter, long[] keys) {
    filter.addAll(keys);
  }

  @Test
  void keysAtEveryBoundaryAreExact() throws IOException {
    long[] edges = {
      0, 1L << 16, 1L << 21, 1L << 31, 1L << 32, 3L << 31, Long.MIN_VALUE, -(1L << 31), -(1L << 32)
    };
    long[] keys = LongStream.of(edges).flatMap(edge -> LongStream.of(edge - 1, edge)).toArray();
    BitmapFilter filter = BitmapFilter.create();
    assertThat(LongStream.of(keys).filter(filter::add).count()).isEqualTo(keys.length);
    assertThat(filter.add(keys[0])).isFalse();
    for (Filter one : List.of(filter, Fixtures.read(bytesOf(filter)))) {
      assertAllFound(one, keys);
      assertThat(
              countFound(
                  one,
                  LongStream.of(edges)
                      .flatMap(edge -> LongStream.of(edge - 2, edge + 1))
                      .toArray()))
          .isZero();
      assertThat(one.approximateCount()).isEqualTo(keys.length);
    }
  }

  @Test
  void idsInEveryContainerOfEverySliceAreSaved() throws IOException {
    long[] keys = LongStream.range(-70_000, 70_000).map(id -> 65_521 * id).toArray();
    Filter saved = Fixtures.read(bytesOf(filled(keys, 0.01)));
    assertAllFound(saved, keys);
    assertThat(saved.approximateCount()).isEqualTo(keys.length);
  }

  @Test
  void denseIdsTakeLessThanABloomFilter(@TempDir Path folder) throws IOException {
    long[] keys = LongStream.range(-1_000_000, 1_000_000).map(id -> 3 * id).toArray();
    BitmapFilter filter = filled(keys, 0.01);
    filter.save(folder.resolve("ids"));
    long bloom = Shape.of(keys.length, 0.01).sizeInBytes();
    assertThat(List.of(filter.sizeInBytes(), Files.size(folder.resolve("ids"))))
        .allMatch(size -> size < bloom / 2);
    for (Filter one :
        List.of(Filter.load(folder.resolve("ids")), Filter.map(folder.resolve("ids")))) {
      assertThat(one).isEqualTo(filter);
      assertThat(countFound(one, LongStream.range(-300_000, 300_000).toArray())).isEqualTo(200_000);
    }
  }

  @Test
  void textIsNeverFound() {
    BitmapFilter filter = filled(new long[] {KeyHash.of("a")}, 0.01);
    boolean[] found = {true};
    filter.mightContain(new String[] {"a"}, found);
    assertThat(found).containsOnly(false);
    assertThat(filter.mightContain("a")).isFalse();
  }
}
