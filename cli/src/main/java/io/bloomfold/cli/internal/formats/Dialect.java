package io.bloomfold.cli.internal.formats;

import java.io.Serializable;

/**
 * How a CSV or TSV file is written.
 *
 * @param skippedLines how many lines come before the header
 */
public record Dialect(char delimiter, Escape escape, int skippedLines) implements Serializable {
  /** What comes before a quote that is part of a quoted value. */
  public enum Escape {
    /** No value is quoted, and a quote is text, as in TSV. */
    NONE,
    /** Another quote, as in RFC 4180. */
    QUOTE,
    /** A backslash, as Spark writes by default. A backslash in a quoted value is doubled. */
    BACKSLASH
  }

  public static Dialect usualFor(Format format) {
    return format == Format.TSV
        ? new Dialect('\t', Escape.NONE, 0)
        : new Dialect(',', Escape.QUOTE, 0);
  }

  /** Returns the option that chooses this delimiter, as a shell takes it. */
  String delimiterOption() {
    return delimiter == '\t' ? "--delimiter tab" : "--delimiter '" + delimiter + "'";
  }
}
