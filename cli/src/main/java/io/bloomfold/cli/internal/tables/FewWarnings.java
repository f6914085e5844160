package io.bloomfold.cli.internal.tables;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A file is read more than once, and a thousand files may share a fault, so each warning is given
 * once, and only the first few.
 */
final class FewWarnings implements Consumer<String> {
  private static final int MOST = 5;

  private final Consumer<String> listener;
  private final Set<String> given = new HashSet<>();

  FewWarnings(Consumer<String> listener) {
    this.listener = listener;
  }

  @Override
  public synchronized void accept(String warning) {
    if (given.size() < MOST && given.add(warning)) {
      listener.accept(warning);
    }
  }
}
