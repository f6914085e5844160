package io.bloomfold.spark.internal.shuffle;

import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Function;

/**
 * Makes a task's output a portion at a time, so that only one portion is in memory. Each call of a
 * function takes as much input as it likes, and returns one portion's records.
 */
public final class PortionIterator<I, O> implements Iterator<O> {
  private final Iterator<I> input;
  private final Function<Iterator<I>, Iterator<O>> portion;
  private Iterator<O> current = Collections.emptyIterator();

  public PortionIterator(Iterator<I> input, Function<Iterator<I>, Iterator<O>> portion) {
    this.input = input;
    this.portion = portion;
  }

  @Override
  public boolean hasNext() {
    while (!current.hasNext() && input.hasNext()) {
      current = Collections.emptyIterator();
      current = portion.apply(input);
    }
    return current.hasNext();
  }

  @Override
  public O next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return current.next();
  }
}
