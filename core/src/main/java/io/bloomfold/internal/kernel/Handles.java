package io.bloomfold.internal.kernel;

/**
 * Method handles declare {@code Throwable}, though this package's targets throw nothing checked.
 */
final class Handles {
  private Handles() {}

  static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return (RuntimeException) thrown;
  }
}
