package io.bloomfold.cli;

import java.io.IOException;

/** The reader of standard output has left, as {@code head} does. That ends a command quietly. */
final class ClosedOutput extends IOException {
  private static final long serialVersionUID = 1;

  ClosedOutput(IOException cause) {
    super(cause);
  }
}
