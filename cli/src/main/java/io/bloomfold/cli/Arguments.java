package io.bloomfold.cli;

import io.bloomfold.cli.internal.formats.Dialect.Escape;
import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Checks values while they are parsed, so that a bad one is wrong usage and stops all work. */
final class Arguments {
  private Arguments() {}

  /** What separates the fields of CSV. */
  static final class Delimiter implements ITypeConverter<Character> {
    @Override
    public Character convert(String text) {
      if (text.equals("tab") || text.equals("\\t")) {
        return '\t';
      } else if (!text.matches("[\\x01-\\x7f&&[^\"\\r\\n]]")) {
        throw new TypeConversionException(
            "'" + text + "' is not one ASCII character other than a quote, or \"tab\"");
      }
      return text.charAt(0);
    }
  }

  /** What escapes a quote in CSV: its name, or the character, as Spark's option takes it. */
  static final class QuoteEscape implements ITypeConverter<Escape> {
    @Override
    public Escape convert(String text) {
      return switch (text.toLowerCase(Locale.ROOT)) {
        case "quote", "\"" -> Escape.QUOTE;
        case "backslash", "\\" -> Escape.BACKSLASH;
        default -> throw new TypeConversionException("'" + text + "' is not quote or backslash");
      };
    }
  }

  /** A number of lines above a header. */
  static final class LineCount implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (!text.matches("\\d{1,6}")) {
        throw new TypeConversionException("'" + text + "' is not a number from 0 to 999999");
      }
      return Integer.valueOf(text);
    }
  }

  /** A type of join, by any of Spark's names. */
  static final class JoinType implements ITypeConverter<String> {
    @Override
    public String convert(String text) {
      String name = text.toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
      if (!name.matches("inner|outer|(left|right|full)(outer)?|(left)?(semi|anti)")) {
        throw new TypeConversionException(
            "'" + text + "' is not inner, left, right, semi, anti or full");
      }
      return name;
    }
  }
}
