package io.bloomfold.spark.internal.build;

import io.bloomfold.CounterOverflowException;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.internal.AbsentKeys;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.build.Recipe;
import io.bloomfold.internal.kernel.Placement;
import io.bloomfold.spark.internal.probe.Probe;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * Adds keys to a filter on the driver, or removes them. The executors build a second filter of the
 * keys, and only then is it combined with the first, so a job that fails changes nothing.
 */
public record FilterChanges(KeyRdd keys) {
  public <F extends Filter> F addTo(F filter) {
    filter.keyType().requireCompatible(keys.keyType());
    if (filter instanceof ScalableBloomFilter scalable) {
      grow(scalable);
    } else {
      Access.get().add(filter, Recipe.of(filter).map(keys::build).orElseGet(keys::bitmap));
    }
    return filter;
  }

  /** As in a sequential add, the keys that the filter already finds take no room. */
  private void grow(ScalableBloomFilter filter) {
    Probe probe = Probe.broadcast(keys.values().context(), filter);
    KeyRdd absent =
        new KeyRdd(
            keys.values().map(chunk -> Values.select(chunk.clone(), probe.filter(), false)),
            keys.keyType());
    try {
      keys.counted(
          all ->
              absent.counted(
                  fresh -> {
                    Access.get().grow(filter, all, fresh.distinctBound(), absent::plain);
                    return filter;
                  }));
    } finally {
      probe.destroy();
    }
  }

  /** Removes one count for each key, and returns how many were not certainly absent. */
  public long removeFrom(CountingBloomFilter filter, boolean skipAbsent) {
    filter.keyType().requireCompatible(keys.keyType());
    return keys.cached(
        () -> {
          long count = Values.count(keys.values());
          if (subtractFrom(filter)) {
            return count;
          } else if (!skipAbsent) {
            throw new AbsentKeys("some", "call removeSkippingAbsent");
          }
          return inOrder(count * Long.BYTES).stream().mapToLong(filter::removeAll).sum();
        });
  }

  private boolean subtractFrom(CountingBloomFilter filter) {
    try {
      Filter gone = keys.build(Recipe.of(filter).orElseThrow());
      return Access.get().subtract(filter, (CountingBloomFilter) gone);
    } catch (CounterOverflowException moreThanAnyCounterHolds) {
      return false;
    }
  }

  /**
   * Whether a key is skipped depends on the removals before it. So the driver does them, in an
   * order that no partitioning changes.
   */
  private List<long[]> inOrder(long bytes) {
    JavaRDD<long[]> values = keys.values();
    int shares = Math.toIntExact(2 * bytes / DriverCollector.bytes(values.context(), bytes) + 1);
    List<long[]> sorted = new ArrayList<>();
    DriverCollector.forEach(
        Values.route(values, shares, value -> Math.floorMod(Placement.mix(value) >> 32, shares))
            .glom()
            .map(chunks -> chunks.stream().flatMapToLong(Arrays::stream).sorted().toArray()),
        share -> (long) share.length * Long.BYTES,
        sorted::add);
    return sorted;
  }
}
