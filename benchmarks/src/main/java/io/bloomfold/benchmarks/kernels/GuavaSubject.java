package io.bloomfold.benchmarks.kernels;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import java.nio.charset.StandardCharsets;

/** Guava's filter, which is typed: only the one for the keys' form gets its full size. */
final class GuavaSubject extends Subject {
  private final BloomFilter<Long> longs;
  private final BloomFilter<CharSequence> strings;
  private final BloomFilter<byte[]> bytes;

  GuavaSubject(Keys.Form form, int keys, double fpp) {
    longs = BloomFilter.create(Funnels.longFunnel(), form == Keys.Form.LONGS ? keys : 0, fpp);
    strings =
        BloomFilter.create(
            Funnels.stringFunnel(StandardCharsets.UTF_8),
            form == Keys.Form.STRINGS ? keys : 0,
            fpp);
    bytes = BloomFilter.create(Funnels.byteArrayFunnel(), form == Keys.Form.BYTES ? keys : 0, fpp);
  }

  @Override
  long sizeInBits() {
    return Byte.SIZE * (longs.serializedSize() + strings.serializedSize() + bytes.serializedSize());
  }

  @Override
  void add(long key) {
    longs.put(key);
  }

  @Override
  void add(String key) {
    strings.put(key);
  }

  @Override
  void add(byte[] key) {
    bytes.put(key);
  }

  @Override
  boolean test(long key) {
    return longs.mightContain(key);
  }

  @Override
  boolean test(String key) {
    return strings.mightContain(key);
  }

  @Override
  boolean test(byte[] key) {
    return bytes.mightContain(key);
  }
}
