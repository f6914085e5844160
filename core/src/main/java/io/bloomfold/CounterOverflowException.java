package io.bloomfold;

/** A counter was full under {@link OverflowPolicy#THROW}. The filter has not changed. */
public final class CounterOverflowException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  CounterOverflowException(int counterBits) {
    super(
        "a %s-bit counter would pass %s; nothing was changed. Build with more counter bits, or let counters stick on overflow"
            .formatted(counterBits, (1 << counterBits) - 1));
  }
}
