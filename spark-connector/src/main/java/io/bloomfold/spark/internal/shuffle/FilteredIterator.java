package io.bloomfold.spark.internal.shuffle;

import static java.util.Objects.requireNonNull;

import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The elements that pass a test. Each is tested only once the one before has been used, so they may
 * share a buffer, as Spark's rows do.
 */
public final class FilteredIterator<T> implements Iterator<T> {
  private final Iterator<T> all;
  private final Predicate<T> test;
  private final Runnable atEnd;
  private @Nullable T next;
  private boolean ended;

  public FilteredIterator(Iterator<T> all, Predicate<T> test) {
    this(all, test, () -> {});
  }

  /** Also runs a check, whose failure is the task's, on reaching the end. */
  public FilteredIterator(Iterator<T> all, Predicate<T> test, Runnable atEnd) {
    this.all = all;
    this.test = test;
    this.atEnd = atEnd;
  }

  @Override
  public boolean hasNext() {
    while (next == null && all.hasNext()) {
      T element = all.next();
      next = test.test(element) ? element : null;
    }
    if (next == null && !ended) {
      ended = true;
      atEnd.run();
    }
    return next != null;
  }

  @Override
  public T next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    T element = requireNonNull(next);
    next = null;
    return element;
  }
}
