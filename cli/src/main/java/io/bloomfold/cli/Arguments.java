package io.bloomfold.cli;

import java.math.BigDecimal;
import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Checks values while they are parsed, so that a bad one is wrong usage and stops all work. */
final class Arguments {
  private Arguments() {}

  /** A false-positive rate. */
  static final class Rate implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      try {
        double rate = Double.parseDouble(text);
        if (rate > 0 && rate < 1) {
          return rate;
        }
      } catch (NumberFormatException e) {
        throw new TypeConversionException("'" + text + "' is not a rate such as 0.01 or 1e-6");
      }
      throw new TypeConversionException("the rate must be above 0 and below 1, but is " + text);
    }
  }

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

  /** A number of keys. */
  static final class Count implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      try {
        long count = new BigDecimal(text).longValueExact();
        if (count >= 0) {
          return count;
        }
      } catch (NumberFormatException | ArithmeticException e) {
        throw new TypeConversionException("'" + text + "' is not a count such as 5000 or 1e9");
      }
      throw new TypeConversionException("the count must not be negative, but is " + text);
    }
  }
}
