package io.bloomfold.cli;

import io.bloomfold.Filter;
import io.bloomfold.KeyHash;
import io.bloomfold.KeyType;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.lines.LineReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** How a line becomes a key's 64-bit value. */
enum LineKey {
  TEXT,
  INTEGER;

  private static final int CHUNK = 1 << 14;
  private static final int QUOTED_CHARS = 40;

  /** Does something with the values of some lines. */
  interface Action {
    void accept(long[] values) throws IOException;
  }

  KeyType type() {
    return this == TEXT ? KeyType.BYTES : KeyType.INTEGER;
  }

  void addAll(Filter filter, long[] values) {
    Access.get().addAll(filter, values, type());
  }

  long value(LineReader line) throws IOException {
    if (this == TEXT) {
      return KeyHash.of(line.bytes(), line.start(), line.length());
    }
    String text = new String(line.bytes(), line.start(), line.length(), StandardCharsets.UTF_8);
    try {
      return Long.parseLong(text.strip());
    } catch (NumberFormatException e) {
      throw new IOException(
          "%s: the filter holds 64-bit integer keys, but this is text: \"%s\""
              .formatted(line.where(), text.substring(0, Math.min(text.length(), QUOTED_CHARS))),
          e);
    }
  }

  /** Hands on the lines' values in chunks, and returns how many there were. */
  long readAll(Lines lines, Action action) throws IOException {
    long[] chunk = new long[CHUNK];
    long[] count = {0};
    lines.forEach(
        line -> {
          chunk[(int) (count[0]++ % CHUNK)] = value(line);
          if (count[0] % CHUNK == 0) {
            action.accept(chunk);
          }
        });
    action.accept(Arrays.copyOf(chunk, (int) (count[0] % CHUNK)));
    return count[0];
  }
}
