package io.bloomfold;

import static org.assertj.core.api.Assertions.assertThat;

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
  private static final long[] SECRET = {
    0x2d358dccaa6c78a5L, 0x8bb84b93962eacc9L, 0x4b33a62ed433d4a3L, 0x4d5a2da51de1aa47L,
    0xa0761d6478bd642fL, 0xe7037ed1a0b428dbL, 0x90ed1765281c388cL, 0xaaaaaaaaaaaaaaaaL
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

  static long rapidhash(byte[] key) {
    ByteBuffer in = ByteBuffer.wrap(key).order(ByteOrder.LITTLE_ENDIAN);
    int length = key.length;
    int rest = length;
    long state = fold(SECRET[2], SECRET[1]);
    long a = 0;
    long b = 0;
    if (length > 16) {
      int at = 0;
      long[] lanes = {state, state, state, state, state, state, state};
      for (; rest > 112; at += 112, rest -= 112) {
        for (int i = 0; i < 7; i++) {
          lanes[i] =
              fold(in.getLong(at + 16 * i) ^ SECRET[i], in.getLong(at + 16 * i + 8) ^ lanes[i]);
        }
      }
      state = lanes[0] ^ lanes[1] ^ lanes[2] ^ lanes[3] ^ lanes[4] ^ lanes[5] ^ lanes[6];
      int[] secrets = {2, 2, 1, 1, 2, 1};
      for (int i = 0; 16 * (i + 1) < rest; i++) {
        state =
            fold(in.getLong(at + 16 * i) ^ SECRET[secrets[i]], in.getLong(at + 16 * i + 8) ^ state);
      }
      a = in.getLong(length - 16) ^ rest;
      b = in.getLong(length - 8);
    } else if (length >= 4) {
      state ^= length;
      a = length >= 8 ? in.getLong(0) : in.getInt(0) & 0xffffffffL;
      b = length >= 8 ? in.getLong(length - 8) : in.getInt(length - 4) & 0xffffffffL;
    } else if (length > 0) {
      a = (key[0] & 0xffL) << 45 | (key[length - 1] & 0xffL);
      b = key[length / 2] & 0xffL;
    }
    a ^= SECRET[1];
    b ^= state;
    return fold(a * b ^ SECRET[7], high(a, b) ^ SECRET[1] ^ rest);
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

  private static long fold(long a, long b) {
    return a * b ^ high(a, b);
  }

  private static long high(long a, long b) {
    BigInteger product =
        new BigInteger(Long.toUnsignedString(a)).multiply(new BigInteger(Long.toUnsignedString(b)));
    return product.shiftRight(64).longValue();
  }
}
