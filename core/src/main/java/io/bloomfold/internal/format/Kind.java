package io.bloomfold.internal.format;

import io.bloomfold.FilterFormatException;
import java.util.Locale;

/**
 * The kinds of filter. Code that treats them differently does so in a switch expression with no
 * default, so that a new kind fails to compile wherever it must be handled.
 */
public enum Kind {
  PLAIN(1),
  COUNTING(2),
  SCALABLE(3),
  BITMAP(5),
  CONCURRENT(4);

  /** The number in a stored filter's header. */
  public final int code;

  Kind(int code) {
    this.code = code;
  }

  public static Kind of(Header header) throws FilterFormatException {
    for (Kind kind : values()) {
      if (kind.code == header.kind()) {
        return kind;
      }
    }
    throw Header.unknown("kind of filter", header.kind());
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
