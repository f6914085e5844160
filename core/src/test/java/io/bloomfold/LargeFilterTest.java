package io.bloomfold;

import static io.bloomfold.Fixtures.assertAllFound;
import static io.bloomfold.Fixtures.countFound;
import static io.bloomfold.Fixtures.randomKeys;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sizes past the limits of 32-bit indices and of byte arrays. */
@Tag("large")
class LargeFilterTest {
  private static final int MILLION = 1_000_000;

  private static BloomFilter filled(Shape shape, int millions) {
    BloomFilter filter = BloomFilter.create(shape);
    for (int seed = 0; seed < millions; seed++) {
      filter.addAll(randomKeys(seed, MILLION));
    }
    return filter;
  }

  @Test
  void aBillionKeysMeasureTheRateAskedFor() {
    BloomFilter filter = filled(Shape.of(1000L * MILLION, 0.01), 1000);
    assertThat(filter.sizeInBytes() * 8).isGreaterThan(1L << 33);
    for (int seed = 0; seed < 1000; seed++) {
      assertThat(countFound(filter, randomKeys(seed, MILLION))).isEqualTo(MILLION);
    }
    long hits = countFound(filter, randomKeys(-1, 20 * MILLION));
    System.out.println("a billion keys at 1%: " + hits + " of 20M absent keys were found");
    assertThat(hits).isBetween(190_000L, 200_000L);
  }

  @Test
  void aFilterAboveEightGibibytesWorks() {
    BloomFilter filter = filled(Shape.ofBlocks(1, (1L << 28) + 12_345, 1), 10);
    assertThat(filter.heapBytes()).isGreaterThan(8L << 30);
    assertAllFound(filter, randomKeys(9, MILLION));
    assertThat(filter.approximateCount()).isCloseTo(10L * MILLION, withinPercentage(0.1));
  }

  @Test
  void threeGibibytesSurviveEveryCarrier(@TempDir Path folder) throws Exception {
    BloomFilter filter = filled(Shape.ofBlocks(1, 3L << 25, 1), 30);
    Path file = folder.resolve("filter");
    filter.save(file);
    assertThat(Files.size(file)).isGreaterThan(3L << 30);
    assertThat(Filter.load(file)).isEqualTo(filter);
    Filter mapped = Filter.map(file);
    assertThat(mapped.heapBytes()).isLessThan(2_000_000);
    assertAllFound(mapped, randomKeys(29, MILLION));
    // The mapping keeps the old file, which must not be written into.
    Files.delete(file);

    try (ObjectOutputStream out = new ObjectOutputStream(buffered(file))) {
      out.writeObject(filter);
    }
    try (ObjectInputStream in =
        new ObjectInputStream(new Input(Files.newInputStream(file), 1 << 16))) {
      assertThat(in.readObject()).isEqualTo(filter);
    }

    try (Output out = buffered(file)) {
      new Kryo().writeObject(out, filter);
    }
    try (Input in = new Input(Files.newInputStream(file), 1 << 16)) {
      assertThat(new Kryo().readObject(in, BloomFilter.class)).isEqualTo(filter);
    }
  }

  private static Output buffered(Path file) throws IOException {
    return new Output(Files.newOutputStream(file), 1 << 16);
  }
}
