package io.bloomfold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BareBitsTest {
  private static byte[] bits(BloomFilter filter) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    filter.writeBits(out);
    return out.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 300_000, 10_000_000})
  void theBitsAreAtTheKeysPositionsAndGiveTheFilterBack(long capacity) throws IOException {
    BloomFilter filter = BloomFilter.create(Shape.of(capacity, 0.001).withSeed(7));
    BitSet expected = new BitSet();
    for (String key : List.of("a", "b", "é")) {
      filter.add(key);
      Arrays.stream(filter.bitPositions(key)).forEach(position -> expected.set((int) position));
    }
    byte[] bits = bits(filter);
    assertThat(bits.length).isEqualTo(filter.sizeInBytes());
    assertThat(BitSet.valueOf(bits)).isEqualTo(expected);

    InputStream in = new ByteArrayInputStream(Arrays.copyOf(bits, bits.length + 3));
    assertThat(BloomFilter.readBits(in, filter.shape(), KeyType.BYTES)).isEqualTo(filter);
    assertThat(in.available()).isEqualTo(3);
  }

  @Test
  void tooFewBytesAreRefused() {
    InputStream in = new ByteArrayInputStream(new byte[63]);
    assertThatThrownBy(() -> BloomFilter.readBits(in, Shape.ofBlocks(1, 2, 1), KeyType.BYTES))
        .isInstanceOf(FilterFormatException.class)
        .hasMessageContaining("63 of its shape's 64 bytes");
  }
}
