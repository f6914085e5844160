package io.bloomfold.cli;

import io.bloomfold.BloomFilter;
import io.bloomfold.ConcurrentBloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.internal.Health;
import io.bloomfold.internal.Kind;
import java.util.Locale;

/** What there is to say about a filter. */
final class Inspection {
  private Inspection() {}

  static Facts of(Filter filter) {
    Facts facts = new Facts();
    facts.put("kind", "kind", Kind.of(filter).toString());
    facts.put("keyType", "key type", filter.keyType().toString().toLowerCase(Locale.ROOT));
    facts.put("sizeInBytes", "size in bytes", filter.sizeInBytes());
    facts.put("approximateCount", "approximate count", filter.approximateCount());
    if (filter instanceof BloomFilter plain) {
      describe(facts, plain.shape(), plain.fill());
    } else if (filter instanceof ConcurrentBloomFilter concurrent) {
      describe(facts, concurrent.shape(), concurrent.fill());
    } else if (filter instanceof CountingBloomFilter counting) {
      describe(facts, counting.shape(), counting.fill());
      facts.put("counterBits", "counter bits", counting.counterBits());
      facts.put(
          "overflowPolicy",
          "on overflow",
          counting.overflowPolicy().name().toLowerCase(Locale.ROOT));
      facts.put("stuckCounters", "overflowed counters", counting.stuckCounters());
    } else if (filter instanceof ScalableBloomFilter scalable) {
      facts.put("stages", "stages", scalable.stageCount());
      facts.put("fill", "fill", scalable.fill()).put("fpp", "promised rate", scalable.fpp());
    } else {
      facts.put("fpp", "promised rate", 0.0);
    }
    facts.put("expectedFpp", "current rate", filter.expectedFpp());
    return facts.put("overfilled", "overfilled", Health.overfill(filter).isPresent());
  }

  private static void describe(Facts facts, Shape shape, double fill) {
    facts.put("expectedKeys", "expected keys", shape.expectedKeys());
    facts.put("blocks", "blocks", shape.blocks()).put("rounds", "rounds", shape.rounds());
    facts.put("seed", "seed", shape.seed());
    facts.put("fill", "fill", fill).put("fpp", "promised rate", shape.fpp());
  }
}
