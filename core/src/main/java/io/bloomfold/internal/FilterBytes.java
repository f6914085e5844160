package io.bloomfold.internal;

import io.bloomfold.Filter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** A filter as one byte array, for where a framework has no stream: under 2 GiB. */
public final class FilterBytes {
  private FilterBytes() {}

  public static byte[] of(Filter filter) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      filter.writeTo(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static Filter read(byte[] bytes) {
    try {
      return Access.get().readWhole(new ByteArrayInputStream(bytes), "a filter value");
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }
}
