package io.bloomfold;

import static io.bloomfold.Fixtures.bytesOf;
import static io.bloomfold.Fixtures.filterOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Stored filters must open for good. A golden file is never rewritten; a new version adds its own.
 */
class GoldenFilesTest {
  private static final Path FOLDER = Path.of("src/test/resources/golden/v1");

  static Map<String, Filter> filters() {
    Map<String, Filter> filters = new TreeMap<>();
    filters.put("empty.bloom", BloomFilter.create(100, 0.01));
    filters.put("integers.bloom", filterOf(Shape.of(1000, 0.01), ids(1000)));
    filters.put("sparse.bloom", filterOf(Shape.of(100_000_000, 0.01), ids(20)));
    filters.put("two-slices.bloom", filterOf(Shape.ofBlocks(2048, 8200, 1), ids(2048)));
    BloomFilter texts = BloomFilter.create(Shape.of(300, 1e-6).withSeed(42));
    IntStream.range(0, 300).forEach(i -> texts.add(text(i)));
    filters.put("texts.bloom", texts);
    CountingBloomFilter counting = CountingBloomFilter.create(100, 1e-4);
    counting.addAll(ids(100));
    counting.addAll(new long[20]);
    counting.remove(1);
    filters.put("counting.bloom", counting);
    CountingBloomFilter strict =
        CountingBloomFilter.create(Shape.of(100, 0.01), 16, OverflowPolicy.THROW);
    strict.addAll(new long[300]);
    filters.put("counting-16.bloom", strict);
    ScalableBloomFilter scalable =
        ScalableBloomFilter.builder(10, 0.01).parts(4).maxBytes(1 << 20).seed(7).build();
    scalable.addAll(ids(100));
    filters.put("scalable.bloom", scalable);
    ConcurrentBloomFilter concurrent = ConcurrentBloomFilter.create(100, 0.01);
    concurrent.addAll(ids(100));
    filters.put("concurrent.bloom", concurrent);
    BitmapFilter bitmap = BitmapFilter.create();
    bitmap.addAll(ids(100));
    bitmap.addAll(new long[] {Long.MIN_VALUE, Long.MAX_VALUE, 1L << 31, 1L << 32});
    filters.put("bitmap.bloom", bitmap);
    return filters;
  }

  static long[] ids(int count) {
    return LongStream.range(-10, count - 10).toArray();
  }

  /** Keys of every length up to 300 bytes and more, so that each branch of the hash is pinned. */
  static String text(int index) {
    return "x".repeat(index) + (index % 7 == 6 ? "é例😀" : "");
  }

  private static byte[] golden(String name) throws IOException {
    return Files.readAllBytes(FOLDER.resolve(name));
  }

  @Test
  void goldenFilesLoadAndAreWrittenAgainUnchanged() throws IOException {
    for (Map.Entry<String, Filter> entry : filters().entrySet()) {
      String name = entry.getKey();
      assertThat(Filter.load(FOLDER.resolve(name))).as(name).isEqualTo(entry.getValue());
      assertThat(bytesOf(entry.getValue())).as(name).isEqualTo(golden(name));
    }
  }

  @Test
  void aJavaSerializedFilterLoads() throws Exception {
    assertThat(Fixtures.deserialize(golden("integers.ser")))
        .isEqualTo(filters().get("integers.bloom"));
  }

  @Test
  void aReaderWrittenFromTheSpecificationGivesTheSameAnswers() throws IOException {
    for (String name : new String[] {"integers.bloom", "sparse.bloom", "two-slices.bloom"}) {
      SpecifiedFilter specified = new SpecifiedFilter(golden(name));
      Filter filter = Filter.load(FOLDER.resolve(name));
      assertThat(LongStream.of(ids(20))).allMatch(specified::contains);
      assertThat(LongStream.range(0, 20_000))
          .allMatch(key -> specified.contains(key) == filter.mightContain(key));
    }
    SpecifiedFilter texts = new SpecifiedFilter(golden("texts.bloom"));
    for (int i = 0; i < 400; i++) {
      assertThat(texts.contains(SpecifiedFilter.xxh3(text(i).getBytes(UTF_8)))).isEqualTo(i < 300);
    }
  }
}
