package io.bloomfold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyHashTest {
  private static final List<String> AWKWARD =
      List.of("ascii", "\u4141", "x".repeat(99) + "é", "é", "例", "😀", "a\ud800b", "");

  @Test
  void everyLengthAndFormHashesAsSpecified() {
    SplittableRandom random = new SplittableRandom(1);
    for (int length = 0; length < 400; length++) {
      byte[] key = new byte[length];
      random.nextBytes(key);
      long hash = SpecifiedFilter.xxh3(key);
      assertThat(KeyHash.of(key)).as("length %d", length).isEqualTo(hash);
      ByteBuffer direct = ByteBuffer.allocateDirect(length + 5).put(3, key);
      ByteBuffer heap = ByteBuffer.allocate(length + 7).position(2).slice().put(3, key);
      for (ByteBuffer buffer : List.of(direct, heap, heap.asReadOnlyBuffer())) {
        buffer.position(3).limit(3 + length);
        assertThat(KeyHash.of(buffer)).isEqualTo(hash);
        assertThat(KeyHash.of(buffer.order(ByteOrder.LITTLE_ENDIAN))).isEqualTo(hash);
        assertThat(buffer.position()).isEqualTo(3);
      }
    }
  }

  /** The values are those of {@code xxhsum -H3}, the reference implementation. */
  @ParameterizedTest
  @CsvSource({
    "0, 2d06800538d394c2",
    "1, eaf06c6480b2cd11",
    "4, c39f76e8799dd0cc",
    "9, 7bd3d408882c63a9",
    "17, 89975e6b7d2f5a11",
    "80, f9494551f2f98624",
    "129, e4f9742108fe27dc",
    "241, 14da9e5c301a6a1d",
    "2000, b500ad12968c7634"
  })
  void theHashIsXxh3(int length, String hash) {
    assertThat(Long.toHexString(KeyHash.of("x".repeat(length)))).isEqualTo(hash);
  }

  @Test
  void textIsItsUtf8Bytes() {
    assertThat(KeyHash.of("é")).isEqualTo(KeyHash.of(new byte[] {(byte) 0xc3, (byte) 0xa9}));
    assertThat(KeyHash.of("a\ud800b")).isEqualTo(KeyHash.of("a?b".getBytes(UTF_8)));
  }

  @ParameterizedTest
  @CsvSource({
    "-Dfile.encoding=ISO-8859-1, -XX:+CompactStrings",
    "--add-opens=java.base/java.lang=ALL-UNNAMED, -XX:+CompactStrings",
    "--add-opens=java.base/java.lang=ALL-UNNAMED, -XX:-CompactStrings"
  })
  void jvmSettingsChangeNothing(String flag, String strings) throws Exception {
    assertThat(Fixtures.runJvm(List.of(flag, strings), Hashes.class))
        .isEqualTo(AWKWARD.stream().map(t -> KeyHash.of(t.getBytes(UTF_8))).toList().toString());
  }

  /** Prints the hashes of the awkward texts. */
  static final class Hashes {
    public static void main(String[] arguments) {
      System.out.println(AWKWARD.stream().map(KeyHash::of).toList());
    }
  }
}
