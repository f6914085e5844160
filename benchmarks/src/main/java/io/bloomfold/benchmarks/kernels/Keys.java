package io.bloomfold.benchmarks.kernels;

import io.bloomfold.benchmarks.data.Urls;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.SplittableRandom;

/** The keys of one benchmark call. Only the array of their form is filled. */
public final class Keys {
  static final int PER_CALL = 1_000_000;

  /** How keys reach a filter. */
  public enum Form {
    LONGS,
    STRINGS,
    BYTES
  }

  final long[] longs;
  final String[] strings;
  final byte[][] bytes;

  /** Makes the keys of a numbered chunk. Chunks share no keys. */
  Keys(Form form, int chunk, int count) {
    long first = (long) chunk * PER_CALL;
    longs = new SplittableRandom(chunk).longs(form == Form.LONGS ? count : 0).toArray();
    strings = new String[form == Form.STRINGS ? count : 0];
    bytes = new byte[form == Form.BYTES ? count : 0][];
    Arrays.setAll(strings, i -> Urls.of(first + i));
    Arrays.setAll(bytes, i -> Urls.of(first + i).getBytes(StandardCharsets.UTF_8));
  }

  /**
   * Turns longs or bytes into another chunk in place, since making URLs takes longer than a race.
   */
  Keys renumber(int chunk) {
    SplittableRandom random = new SplittableRandom(chunk);
    Arrays.setAll(longs, i -> random.nextLong());
    byte[] extension = "%04d".formatted(chunk).getBytes(StandardCharsets.UTF_8);
    for (byte[] url : bytes) {
      System.arraycopy(extension, 0, url, url.length - extension.length, extension.length);
    }
    return this;
  }
}
