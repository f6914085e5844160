package io.bloomfold;

import static io.bloomfold.Fixtures.assertAllFound;
import static io.bloomfold.Fixtures.bytesOf;
import static io.bloomfold.Fixtures.filterOf;
import static io.bloomfold.Fixtures.randomKeys;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.internal.table.BlockArray;
import java.io.IOException;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class SparseFilterTest {
  private static final Shape SHAPE = Shape.of(40_000_000, 1e-4);

  private static BloomFilter dense(long... keys) {
    BlockArray bits = new BlockArray(SHAPE.blocks());
    bits.makeDense();
    BloomFilter filter = new BloomFilter(SHAPE, KeyType.NONE, bits);
    filter.addAll(keys);
    return filter;
  }

  @Test
  void aThousandKeysInAFilterForAHundredMillionTakeUnderAMegabyte() throws IOException {
    long[] keys = randomKeys(1, 1000);
    BloomFilter filter = filterOf(Shape.of(100_000_000, 0.01), keys);
    byte[] stored = bytesOf(filter);
    assertThat(stored.length).isLessThan(100_000);
    for (Filter one : new Filter[] {filter, filter.copy(), Fixtures.read(stored)}) {
      assertThat(one.heapBytes()).isLessThan(1_000_000);
      assertAllFound(one, keys);
    }
  }

  @Test
  void twentySuchFiltersFitASmallHeap() throws Exception {
    String used = Fixtures.runJvm(List.of("-Xmx200m"), ManyFilters.class);
    assertThat(Long.parseLong(used)).isLessThan(20_000_000);
  }

  @Test
  void sparseAndDenseFiltersAgreeInEverything() {
    long[] keys = randomKeys(2, 1000);
    BloomFilter sparse = filterOf(SHAPE, keys);
    BloomFilter dense = dense(keys);
    assertThat(sparse.heapBytes()).isLessThan(dense.heapBytes() / 10);
    assertThat(sparse).isEqualTo(dense).hasSameHashCodeAs(dense);
    assertThat(bytesOf(sparse)).isEqualTo(bytesOf(dense));
    assertThat(sparse.expectedFpp()).isEqualTo(dense.expectedFpp());
    assertThat(sparse.approximateCount()).isEqualTo(dense.approximateCount());
    assertThat(sparse.add(keys[0])).isFalse();
    assertThat(sparse.mightContain(12345)).isFalse();
  }

  @Test
  void aFilterTurnsDenseWithoutLosingAKey() {
    long[] keys = randomKeys(3, 20_000);
    BloomFilter filter = BloomFilter.create(SHAPE);
    Arrays.stream(keys).forEach(filter::add);
    assertThat(filter.heapBytes()).isEqualTo(filter.sizeInBytes());
    assertThat(filter).isEqualTo(dense(keys));
  }

  @Test
  void mergingSparseFiltersCanTurnOneDense() {
    long[] keys = randomKeys(4, 10_000);
    BloomFilter filter = BloomFilter.create(SHAPE);
    for (int from = 0; from < keys.length; from += 1000) {
      filter.merge(filterOf(SHAPE, Arrays.copyOfRange(keys, from, from + 1000)));
    }
    assertThat(filter.heapBytes()).isEqualTo(filter.sizeInBytes());
    assertThat(filter).isEqualTo(dense(keys));
  }

  @Test
  void aSparseFilterIntersectsAndClears() {
    BloomFilter filter = filterOf(SHAPE, 1, 2, 3);
    filter.intersect(dense(2, 3, 4));
    assertThat(filter).isEqualTo(dense(2, 3));
    filter.clear();
    assertThat(filter).isEqualTo(dense());
  }

  /** Prints the heap in use while twenty lightly filled filters are alive. */
  static final class ManyFilters {
    public static void main(String[] arguments) {
      BloomFilter[] filters = new BloomFilter[20];
      Arrays.setAll(filters, i -> filterOf(Shape.of(100_000_000, 0.01), randomKeys(i, 1000)));
      System.gc();
      System.out.println(Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
      Reference.reachabilityFence(filters);
    }
  }
}
