package io.bloomfold.hadoop.internal.options;

import java.math.BigDecimal;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Checks numbers while they are parsed, so that a bad one is wrong usage and stops all work. */
public final class Numbers {
  private Numbers() {}

  /** A false-positive rate. */
  public static final class Rate implements ITypeConverter<Double> {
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

  /** A number of keys. */
  public static final class Count implements ITypeConverter<Long> {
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
