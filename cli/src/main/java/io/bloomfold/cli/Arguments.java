package io.bloomfold.cli;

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
