package io.bloomfold.internal.lines;

import io.bloomfold.Filter;
import io.bloomfold.KeyHash;
import io.bloomfold.KeyType;
import io.bloomfold.internal.Access;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** How a line becomes a key's 64-bit value. */
public enum LineKey {
  TEXT,
  INTEGER;

  private static final int QUOTED_CHARS = 40;

  public KeyType type() {
    return this == TEXT ? KeyType.BYTES : KeyType.INTEGER;
  }

  public void addAll(Filter filter, long[] values) {
    Access.get().addAll(filter, values, type());
  }

  /**
   * Returns whether a filter may hold a line with the byte-order mark that it has inside its file.
   * Stored filters of the first release have such keys, and must go on finding those lines.
   */
  public boolean mightBeHeldWithMark(LineReader line, Filter filter) {
    int marks = line.innerMarkBytes();
    return marks > 0
        && this == TEXT
        && filter.mightContain(line.bytes(), line.start() - marks, line.length() + marks);
  }

  public long value(LineReader line) throws IOException {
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
}
