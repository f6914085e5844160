package io.bloomfold.spark.internal.join;

import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.sizing.KeyStats;
import io.bloomfold.spark.internal.build.JoinSizing;
import io.bloomfold.spark.internal.build.KeyRdd;
import io.bloomfold.spark.internal.build.MemoryLimits;
import io.bloomfold.spark.internal.probe.EqualityHash;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Chooses and builds the filter of a join's build side. */
final class JoinFilter {
  /** A bitmap with this many positions a key is no larger than a Bloom filter at 1%. */
  private static final double DENSE_RANGE_PER_KEY = 11;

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
        built -> Access.get().addAll(built, new long[] {EqualityHash.UNKNOWN}, KeyType.INTEGER));
    return filter;
  }

  private static boolean isDense(KeyStats stats, KeyRdd keys) {
    SparkContext context = keys.values().context();
    return stats.range() <= DENSE_RANGE_PER_KEY * stats.distinctBound()
        && stats.range() / Byte.SIZE
            <= Math.min(MemoryLimits.broadcastBytes(context), MemoryLimits.resultBytes(context));
  }

  private static Optional<Filter> bloom(KeyRdd keys, long count, JoinSettings settings) {
    long room =
        settings.forced() ? Long.MAX_VALUE : MemoryLimits.broadcastBytes(keys.values().context());
    return JoinSizing.shape(count, settings.fpp(), room).map(keys::plain);
  }
}
