package io.bloomfold.cli.internal.formats;

import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * Turns CSV as Spark writes it into RFC 4180, which is all that the parser knows. Between quotes, a
 * backslash escapes a quote or another backslash. Anywhere else it is text.
 */
final class BackslashEscapes extends FilterInputStream {
  private enum Place {
    /** At the start of a field, or after a quote in a quoted one. */
    QUOTE_OPENS,
    UNQUOTED,
    QUOTED,
    ESCAPED_BACKSLASH
  }

  private final char delimiter;
  private Place place = Place.QUOTE_OPENS;

  BackslashEscapes(InputStream in, char delimiter) {
    super(new BufferedInputStream(in));
    this.delimiter = delimiter;
  }

  /** Returns a value as Spark writes it. */
  static String quote(String value) {
    return '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    int count = in.read(bytes, offset, length);
    int kept = offset;
    for (int at = offset; at < offset + count; at++) {
      byte current = bytes[at];
      if (place == Place.QUOTED && current == '\\') {
        int next = at + 1 < offset + count ? bytes[at + 1] : CsvInput.peek(in);
        if (next == '\\') {
          place = Place.ESCAPED_BACKSLASH;
          continue;
        }
        current = next == '"' ? (byte) '"' : current;
      }
      place = after(current);
      bytes[kept++] = current;
    }
    if (count <= 0) {
      return count;
    }
    return kept > offset ? kept - offset : read(bytes, offset, length);
  }

  private Place after(byte current) {
    boolean endsField = current == delimiter || current == '\n' || current == '\r';
    return switch (place) {
      case ESCAPED_BACKSLASH -> Place.QUOTED;
      case QUOTED -> current == '"' ? Place.QUOTE_OPENS : Place.QUOTED;
      case QUOTE_OPENS -> current == '"' ? Place.QUOTED : endsField ? place : Place.UNQUOTED;
      case UNQUOTED -> endsField ? Place.QUOTE_OPENS : place;
    };
  }
}
