package io.bloomfold.cli;

import io.bloomfold.BloomFilter;
import io.bloomfold.ConcurrentBloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.Health;
import java.util.Locale;

/** What there is to say about a filter. */
final class Inspection {
  private Inspection() {}

  static Facts of(Filter filter) {
    Facts facts = new Facts();
    facts.put("kind", "kind", Access.get().kindOf(filter).toString());
    facts.put("keyType", "key type", filter.keyType().toString().toLowerCase(Locale.ROOT));
    facts.put("sizeInBytes", "size in bytes", filter.sizeInBytes());
    facts.put("approximateCount", "approximate count", filter.approximateCount());
    return describeKind(facts, filter)
        .put("expectedFpp", "current rate", filter.expectedFpp())
        .put("overfilled", "overfilled", Health.overfill(filter).isPresent());
  }

  private static Facts describeKind(Facts facts, Filter filter) {
    return switch (Access.get().kindOf(filter)) {
      case PLAIN -> describe(facts, ((BloomFilter) filter).shape(), ((BloomFilter) filter).fill());
      case CONCURRENT -> {
        ConcurrentBloomFilter concurrent = (ConcurrentBloomFilter) filter;
        yield describe(facts, concurrent.shape(), concurrent.fill());
      }
      case COUNTING -> {
        CountingBloomFilter counting = (CountingBloomFilter) filter;
        String policy = counting.overflowPolicy().name().toLowerCase(Locale.ROOT);
        yield describe(facts, counting.shape(), counting.fill())
            .put("counterBits", "counter bits", counting.counterBits())
            .put("overflowPolicy", "on overflow", policy)
            .put("stuckCounters", "overflowed counters", counting.stuckCounters());
      }
      case SCALABLE -> {
        ScalableBloomFilter scalable = (ScalableBloomFilter) filter;
        facts.put("stages", "stages", scalable.stageCount());
        yield facts
            .put("fill", "fill", scalable.fill())
            .put("fpp", "promised rate", scalable.fpp());
      }
      case BITMAP -> facts.put("fpp", "promised rate", 0.0);
    };
  }

  private static Facts describe(Facts facts, Shape shape, double fill) {
    facts.put("expectedKeys", "expected keys", shape.expectedKeys());
    facts.put("blocks", "blocks", shape.blocks()).put("rounds", "rounds", shape.rounds());
    facts.put("seed", "seed", shape.seed());
    return facts.put("fill", "fill", fill).put("fpp", "promised rate", shape.fpp());
  }
}
