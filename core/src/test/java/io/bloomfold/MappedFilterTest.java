package io.bloomfold;

import static io.bloomfold.Fixtures.assertAllFound;
import static io.bloomfold.Fixtures.bytesOf;
import static io.bloomfold.Fixtures.countFound;
import static io.bloomfold.Fixtures.filterOf;
import static io.bloomfold.Fixtures.randomKeys;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MappedFilterTest {
  private final long[] keys = randomKeys(1, 100_000);
  private final BloomFilter filter = filterOf(Shape.of(500_000, 0.01), keys);

  @TempDir Path folder;

  @Test
  void dataIsVerifiedUnlessTheCallerDeclines() throws IOException {
    byte[] bytes = bytesOf(filter);
    bytes[1000] ^= 1;
    Path flipped = Files.write(folder.resolve("flipped"), bytes);
    Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(bytes, bytes.length - 100));
    assertThatThrownBy(() -> Filter.map(flipped))
        .isInstanceOf(FilterFormatException.class)
        .hasMessageContainingAll("flipped", "checksum");
    assertThat(Filter.mapUnverified(flipped).sizeInBytes()).isEqualTo(filter.sizeInBytes());
    assertThatThrownBy(() -> Filter.mapUnverified(cut)).hasMessageContaining("truncated");
  }

  @Test
  void aViewOutlivesTheReplacementOfItsFile() throws IOException {
    Path file = folder.resolve("filter");
    filter.save(file);
    BloomFilter view = (BloomFilter) Filter.map(file);
    BloomFilter.create(1, 0.5).save(file);
    assertAllFound(view, keys);
    assertThat(view.heapBytes()).isLessThan(1000);
    assertThat(view.fold(0.01)).isEqualTo(filter.fold(0.01));
    assertThatThrownBy(view::clear).isInstanceOf(UnsupportedOperationException.class);
    assertThatThrownBy(() -> view.add("a")).hasMessageContaining("read-only");
    assertThat(view).isEqualTo(filter);
  }

  @Test
  void aFileLargerThanTheHeapCanBeMapped() throws Exception {
    Path file = folder.resolve("large");
    filterOf(Shape.of(80_000_000, 0.01), randomKeys(1, 2_000_000)).save(file);
    assertThat(Files.size(file)).isGreaterThan(100_000_000);
    assertThat(Fixtures.runJvm(List.of("-Xmx32m"), Counter.class, file.toString()))
        .isEqualTo("100000");
  }

  /** Prints how many of the first keys a mapped file holds. */
  static final class Counter {
    public static void main(String[] files) throws IOException {
      System.out.println(countFound(Filter.map(Path.of(files[0])), randomKeys(1, 100_000)));
    }
  }
}
