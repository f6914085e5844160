package io.bloomfold.spark.internal.build;

import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Function;

/**
 * A task's output, made in bursts: each takes as much input as it likes and yields some records.
 * Only one burst is in memory at a time.
 */
public final class Bursts<I, O> implements Iterator<O> {
  private final Iterator<I> input;
  private final Function<Iterator<I>, Iterator<O>> burst;
  private Iterator<O> current = Collections.emptyIterator();

  public Bursts(Iterator<I> input, Function<Iterator<I>, Iterator<O>> burst) {
    this.input = input;
    this.burst = burst;
  }

  @Override
  public boolean hasNext() {
    while (!current.hasNext() && input.hasNext()) {
      current = Collections.emptyIterator();
      current = burst.apply(input);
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
