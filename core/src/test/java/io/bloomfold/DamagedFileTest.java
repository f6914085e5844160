package io.bloomfold;

import static io.bloomfold.Fixtures.bytesOf;
import static io.bloomfold.Fixtures.filterOf;
import static io.bloomfold.Fixtures.randomKeys;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Damage that checksums alone would miss. The contract covers truncations and flipped bits. */
class DamagedFileTest {
  private static final int SLICE_FRAME = 32 + (1 << 18);
  private static final Shape THREE_SLICES = Shape.ofBlocks(100_000, 3 * 8192, 1);

  private final byte[] whole = bytesOf(filterOf(THREE_SLICES, randomKeys(1, 100_000)));

  @TempDir Path folder;

  private byte[] withHeader(Consumer<ByteBuffer> change) {
    ByteBuffer bytes = ByteBuffer.wrap(whole.clone()).order(ByteOrder.LITTLE_ENDIAN);
    change.accept(bytes);
    return bytes.putInt(60, SpecifiedFilter.crc(bytes.array(), 0, 60)).array();
  }

  private static void assertRefused(byte[] bytes, String cause) {
    assertThatThrownBy(() -> Fixtures.read(bytes))
        .isInstanceOf(FilterFormatException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aMissingSliceIsNoticed() {
    ByteBuffer cut = ByteBuffer.allocate(whole.length - SLICE_FRAME).put(whole, 0, 64);
    assertRefused(cut.put(whole, 64 + SLICE_FRAME, cut.remaining()).array(), "end mark");
  }

  @Test
  void aSliceOfAnotherFilterIsNoticed() {
    byte[] other = bytesOf(filterOf(THREE_SLICES, randomKeys(2, 100_000)));
    System.arraycopy(other, 64, whole, 64, SLICE_FRAME);
    assertRefused(whole, "end mark");
  }

  @Test
  void theHeaderOfAnotherFilterIsNoticed() {
    assertRefused(withHeader(header -> header.putLong(16, 42)), "end mark");
  }

  @Test
  void laterVersionsAreNamed() {
    assertRefused(withHeader(header -> header.put(8, (byte) 2)), "unknown format version 2");
    assertRefused(withHeader(header -> header.put(10, (byte) 9)), "unknown kind of filter 9");
    assertRefused(withHeader(header -> header.put(11, (byte) 2)), "unknown hash 2");
    assertRefused(withHeader(header -> header.put(12, (byte) 199)), "unknown key type 199");
  }

  @Test
  void impossibleValuesAreNamed() {
    assertRefused(withHeader(header -> header.put(13, (byte) 0)), "rounds");
    assertRefused(withHeader(header -> header.putLong(24, -1)), "blocks");
    assertRefused(withHeader(header -> header.putLong(24, 100)), "does not fit");
    assertRefused(withHeader(header -> header.putDouble(40, Double.NaN)), "NaN");
  }

  @Test
  void aFileIsNamedWithItsFault() throws IOException {
    Path longer = Files.write(folder.resolve("longer"), Arrays.copyOf(whole, whole.length + 1));
    Path text = Files.writeString(folder.resolve("text"), "https://example.org/\n");
    assertThatThrownBy(() -> Filter.load(longer))
        .hasMessageContainingAll(longer.toString(), "after its end mark");
    assertThatThrownBy(() -> BloomFilter.load(text))
        .hasMessageContainingAll(text.toString(), "not a Bloomfold filter");
    assertThatThrownBy(() -> Filter.load(folder)).hasMessageContaining("directory");
  }

  @Test
  void claimsOfHugeSizesFailWithinASmallHeap() throws Exception {
    List<String> files = new ArrayList<>();
    for (long bytes : new long[] {17_000_000_000L, 1L << 44, 60 << 20}) {
      byte[] claim = withHeader(header -> header.putLong(24, bytes / 32));
      for (int length : new int[] {64, claim.length}) {
        Path file = folder.resolve(bytes + "-" + length);
        files.add(Files.write(file, Arrays.copyOf(claim, length)).toString());
      }
    }
    String output =
        Fixtures.runJvm(
            List.of("-Xmx64m", "-XX:+ExitOnOutOfMemoryError"),
            Loader.class,
            files.toArray(String[]::new));
    assertThat(output.lines()).hasSize(6).allMatch(line -> line.startsWith("refused"));
    assertThat(output).contains("cannot load a filter of 17000000000 bytes");
  }

  /** Loads each file, and prints how that ended. */
  static final class Loader {
    public static void main(String[] files) throws IOException {
      for (String file : files) {
        try {
          System.out.println("loaded " + Filter.load(Path.of(file)));
        } catch (FilterFormatException e) {
          System.out.println("refused " + e.getMessage());
        }
      }
    }
  }
}
