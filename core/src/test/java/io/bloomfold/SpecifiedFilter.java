package io.bloomfold;

import static org.assertj.core.api.Assertions.assertThat;

import com.dynatrace.hash4j.hashing.Hashing;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.zip.CRC32C;

/** A reader that follows docs/format.md and shares no code with the product. */
final class SpecifiedFilter {
  private static final long GOLDEN = 0x9e3779b97f4a7c15L;
  private static final int[] SALTS = {
    0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31
  };

  final BitSet bits = new BitSet();
  private final int rounds;
  private final long seed;
  private final long blocks;

  SpecifiedFilter(byte[] file) {
    ByteBuffer in = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
    assertThat(HexFormat.of().formatHex(file, 0, 12)).isEqualTo("89424c4f4f4d0d0a01000101");
    assertThat(in.getInt(60)).isEqualTo(crc(file, 0, 60));
    rounds = in.get(13);
    seed = in.getLong(16);
    blocks = in.getLong(24);
    CRC32C chain = new CRC32C();
    chain.update(file, 0, 60);
    int at = 64;
    int frames = 0;
    for (; in.getInt(at + 8) != 0; frames++) {
      assertThat(in.getInt(at + 28)).isEqualTo(crc(file, at, 28));
      chain.update(file, at, 28);
      int first = (int) in.getLong(at) << 21;
      int length = in.getInt(at + 12);
      int padded = (length + 31) / 32 * 32;
      assertThat(in.getInt(at + 16)).isEqualTo(crc(file, at + 32, padded));
      if (in.getInt(at + 8) == 1) {
        BitSet.valueOf(in.slice(at + 32, length)).stream().forEach(bit -> bits.set(first + bit));
      } else {
        for (int i = 0; i < length; i += 4) {
          bits.set(first + in.getInt(at + 32 + i));
        }
      }
      at += 32 + padded;
    }
    assertThat(in.getLong(at)).isEqualTo(frames);
    assertThat(in.getInt(at + 16)).isEqualTo((int) chain.getValue());
    assertThat(file).hasSize(at + 32);
  }

  boolean contains(long value) {
    long first = mix(value + mix(seed + GOLDEN));
    for (int round = 0; round < rounds; round++) {
      long hash = round == 0 ? first : mix(first + round * GOLDEN);
      int block = (int) high(hash & ~1L, blocks);
      for (int lane = 0; lane < 8; lane++) {
        if (!bits.get(256 * block + 32 * lane + (((int) hash * SALTS[lane]) >>> 27))) {
          return false;
        }
      }
    }
    return true;
  }

  static long xxh3(byte[] key) {
    return Hashing.xxh3_64().hashBytesToLong(key);
  }

  static int crc(byte[] bytes, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, offset, length);
    return (int) crc.getValue();
  }

  private static long mix(long value) {
    long x = (value ^ value >>> 32) * 0xd6e8feb86659fd93L;
    return (x ^ x >>> 32) * 0xd6e8feb86659fd93L;
  }

  private static long high(long a, long b) {
    BigInteger product =
        new BigInteger(Long.toUnsignedString(a)).multiply(new BigInteger(Long.toUnsignedString(b)));
    return product.shiftRight(64).longValue();
  }
}
