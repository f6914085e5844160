package io.bloomfold;

import static io.bloomfold.Fixtures.bytesOf;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * The target of {@code ci/fuzz}: any input loads, and then works, or fails with the format's
 * exception.
 */
public final class FormatFuzzer {
  private FormatFuzzer() {}

  /** Replays the inputs in a directory. */
  public static void main(String[] arguments) throws IOException {
    try (Stream<Path> files = Files.list(Path.of(arguments[0]))) {
      List<Path> inputs = files.toList();
      for (Path input : inputs) {
        fuzzerTestOneInput(Files.readAllBytes(input));
      }
      System.out.println("fuzz: replayed " + inputs.size() + " inputs");
    }
  }

  /** Jazzer calls this with each input. */
  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    loadAndUse(input);
    loadAndUse(withRightChecksums(input.clone()));
  }

  private static void loadAndUse(byte[] bytes) throws IOException {
    Filter filter;
    try {
      filter = Fixtures.read(bytes);
    } catch (FilterFormatException refused) {
      return;
    }
    filter.mightContain(new long[] {0, -1, 7}, new boolean[3]);
    // A tiny file can describe a filter of many megabytes, and a second one would not fit the heap.
    if (filter.sizeInBytes() < 1 << 20) {
      Filter again = Fixtures.read(bytesOf(filter));
      if (!again.equals(filter)
          || again.approximateCount() != filter.approximateCount()
          || !(filter.expectedFpp() <= 1)) {
        throw new AssertionError("a loaded filter does not survive a round trip: " + filter);
      }
    }
  }

  /** Repairs the checksums, or the fuzzer would never get past them. */
  private static byte[] withRightChecksums(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    CRC32C chain = new CRC32C();
    boolean header = true;
    for (int at = 0; at + (header ? 64 : 32) <= bytes.length; ) {
      int size = header ? 64 : 32;
      int payload = header ? 0 : (in.getInt(at + 12) + 31) & -32;
      if (payload < 0 || payload > bytes.length - at - size) {
        break;
      }
      boolean end = !header && in.getInt(at + 8) == 0;
      if (!header) {
        in.putInt(
            at + 16, end ? (int) chain.getValue() : SpecifiedFilter.crc(bytes, at + size, payload));
      }
      in.putInt(at + size - 4, SpecifiedFilter.crc(bytes, at, size - 4));
      chain.update(bytes, at, size - 4);
      if (end) {
        chain.reset();
      }
      header = end;
      at += size + payload;
    }
    return bytes;
  }
}
