package io.bloomfold.cli;

import io.bloomfold.BloomFilter;
import io.bloomfold.ConcurrentBloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What can be said about a filter, and what its user should be warned of. */
final class Inspection {
  /** A full filter's own rate scatters around the promise, and a small one's by this much. */
  private static final double TOLERANCE = 1.1;

  private final Facts facts = new Facts();
  private final List<String> warnings = new ArrayList<>();
  private final long count;
  private final double rate;

  Inspection(Filter filter) {
    count = filter.approximateCount();
    rate = filter.expectedFpp();
    facts.put("kind", "kind", Kind.of(filter).toString());
    facts.put("keyType", "key type", filter.keyType().name().toLowerCase(Locale.ROOT));
    facts.put("sizeInBytes", "size in bytes", filter.sizeInBytes());
    facts.put("approximateCount", "approximate count", count);
    if (filter instanceof BloomFilter plain) {
      describe(plain.shape(), plain.fill());
    } else if (filter instanceof ConcurrentBloomFilter concurrent) {
      describe(concurrent.shape(), concurrent.fill());
    } else if (filter instanceof CountingBloomFilter counting) {
      describe(counting.shape(), counting.fill());
      describeCounters(counting);
    } else if (filter instanceof ScalableBloomFilter scalable) {
      facts.put("stages", "stages", scalable.stageCount());
      describeRates(
          scalable.fill(),
          scalable.fpp(),
          rate > scalable.fpp(),
          "it was merged beyond its budget of parts");
    } else {
      facts.put("fpp", "promised rate", 0.0).put("expectedFpp", "current rate", rate);
    }
  }

  Facts facts() {
    return facts;
  }

  List<String> warnings() {
    return warnings;
  }

  private void describe(Shape shape, double fill) {
    facts.put("expectedKeys", "expected keys", shape.expectedKeys());
    facts.put("blocks", "blocks", shape.blocks()).put("rounds", "rounds", shape.rounds());
    facts.put("seed", "seed", shape.seed());
    boolean overfilled = count > shape.expectedKeys() && rate > TOLERANCE * shape.fpp();
    describeRates(
        fill,
        shape.fpp(),
        overfilled,
        "it was sized for " + shape.expectedKeys() + " keys; build a larger or a scalable one");
  }

  private void describeRates(double fill, double promised, boolean overfilled, String cause) {
    facts.put("fill", "fill", fill).put("fpp", "promised rate", promised);
    facts.put("expectedFpp", "current rate", rate).put("overfilled", "overfilled", overfilled);
    if (overfilled) {
      warnings.add(
          "the filter is overfilled, and its false-positive rate is %s, not %s: %s"
              .formatted(Facts.format(rate), Facts.format(promised), cause));
    }
  }

  private void describeCounters(CountingBloomFilter filter) {
    long stuck = filter.stuckCounters();
    facts.put("counterBits", "counter bits", filter.counterBits());
    facts.put(
        "overflowPolicy", "on overflow", filter.overflowPolicy().name().toLowerCase(Locale.ROOT));
    facts.put("stuckCounters", "overflowed counters", stuck);
    if (stuck > 0) {
      warnings.add(
          stuck
              + " counters have overflowed, so some removed keys may still be found; build with more --counter-bits");
    }
  }
}
