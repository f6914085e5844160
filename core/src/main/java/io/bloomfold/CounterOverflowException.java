package io.bloomfold;

/** A counter was full under {@link OverflowPolicy#THROW}. The filter has not changed. */
public final class CounterOverflowException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  CounterOverflowException(int counterBits) {
    super(
        "a %s-bit counter would pass %s; nothing was changed. Use wider counters, or let them stick"
            .formatted(counterBits, (1 << counterBits) - 1));
  }
}
