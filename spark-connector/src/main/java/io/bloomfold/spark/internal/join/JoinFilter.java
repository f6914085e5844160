package io.bloomfold.spark.internal.join;

import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.Shape;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.sizing.KeyStats;
import io.bloomfold.spark.internal.build.KeyRdd;
import io.bloomfold.spark.internal.build.MemoryLimits;
import io.bloomfold.spark.internal.plan.JoinKeys;
import io.bloomfold.spark.internal.probe.EqualityHash;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Chooses and builds the filter of a join's build side. */
final class JoinFilter {
  /** A bitmap with this many positions a key is no larger than a Bloom filter at 1%. */
  private static final double DENSE_RANGE_PER_KEY = 11;

  /** A filter that must be this poor to fit is not worth sending. */
  private static final double WORST_FPP = 0.3;

  private JoinFilter() {}

  /** Returns the filter, or nothing if it would be too large to broadcast. */
  static Optional<Filter> build(KeyRdd keys, List<Expression> columns, JoinSettings settings) {
    boolean integers = EqualityHash.isIdentity(columns);
    boolean bitmap = settings.bitmap().orElse(false);
    if (bitmap && !integers) {
      throw new IllegalArgumentException("a bitmap needs a join on one integer key");
    }
    Optional<Filter> filter;
    if (bitmap) {
      filter = Optional.of(keys.bitmap());
    } else if (settings.expectedKeys().isPresent()) {
      filter = bloom(keys, settings.expectedKeys().getAsLong(), settings);
    } else {
      filter =
          keys.counted(
              stats ->
                  settings.bitmap().isEmpty() && integers && isDense(stats, keys)
                      ? Optional.of(keys.bitmap())
                      : bloom(keys, stats.distinctBound(), settings));
    }
    filter.ifPresent(
        built -> Access.get().addAll(built, new long[] {JoinKeys.UNKNOWN}, KeyType.INTEGER));
    return filter;
  }

  private static boolean isDense(KeyStats stats, KeyRdd keys) {
    SparkContext context = keys.values().context();
    return stats.range() <= DENSE_RANGE_PER_KEY * stats.distinctBound()
        && stats.range() / Byte.SIZE
            <= Math.min(MemoryLimits.broadcastBytes(context), MemoryLimits.resultBytes(context));
  }

  /** Settles for a higher rate where the one asked for would not fit. */
  private static Optional<Filter> bloom(KeyRdd keys, long count, JoinSettings settings) {
    Shape shape = Shape.of(count + 1, settings.fpp());
    long room = MemoryLimits.broadcastBytes(keys.values().context());
    if (shape.sizeInBytes() > room && !settings.forced()) {
      shape = Shape.ofMemory(count + 1, room);
      if (shape.fpp() > WORST_FPP) {
        return Optional.empty();
      }
    }
    return Optional.of(keys.plain(shape));
  }
}
