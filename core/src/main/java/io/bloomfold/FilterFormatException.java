package io.bloomfold;

import java.io.IOException;

/**
 * Bytes that cannot be loaded as a filter: they are damaged, cut short, of another kind or a later
 * version, or describe a filter too large for this JVM.
 */
public final class FilterFormatException extends IOException {
  private static final long serialVersionUID = 1;

  /** Makes an exception whose message names the cause. */
  public FilterFormatException(String message) {
    super(message);
  }
}
