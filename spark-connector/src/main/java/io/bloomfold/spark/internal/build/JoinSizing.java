package io.bloomfold.spark.internal.build;

import io.bloomfold.Shape;
import java.util.Optional;

/** Sizes the filter of a join's keys. */
public final class JoinSizing {
  /** A filter that must be this poor to fit is not worth sending. */
  private static final double WORST_FPP = 0.3;

  private JoinSizing() {}

  /** Settles for a higher rate where the one asked for would not fit in the bytes given. */
  public static Optional<Shape> shape(long keys, double fpp, long room) {
    // One more key stands for those that are null or fail.
    Shape shape = Shape.of(keys + 1, fpp);
    if (shape.sizeInBytes() <= room) {
      return Optional.of(shape);
    }
    // A filter with less than two bits a key passes nearly everything.
    return room < Math.max(1 << 10, keys / 4)
        ? Optional.empty()
        : Optional.of(Shape.ofMemory(keys + 1, room)).filter(small -> small.fpp() <= WORST_FPP);
  }
}
