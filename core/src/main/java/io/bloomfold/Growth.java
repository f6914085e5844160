package io.bloomfold;

import io.bloomfold.internal.format.Header;
import io.bloomfold.internal.format.Kind;
import io.bloomfold.internal.sizing.Require;
import io.bloomfold.internal.table.BlockArray;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * How a scalable filter grows and merges within its rate, after Almeida, Baquero, Preguiça and
 * Hutchison, "Scalable Bloom Filters". Each stage is at least twice as large as the last, and a
 * little stricter for each doubling, so the stages' rates form a series whose sum stays under the
 * target.
 *
 * <p>In a list of stages only the last takes keys, and none is larger than it.
 */
record Growth(long initialKeys, double fpp, int parts, long maxBytes, long seed) {
  private static final double TIGHTENING = 0.85;

  /** Each stage slows every look-up, so small ones grow by more, up to about a megabyte. */
  private static final int SMALL_STEP = 8;

  private static final long MOST_SMALL_KEYS = 1 << 19;

  /** Keeps rounding from giving filters that grew alike different shapes. */
  private static final double ROUNDING = 1 + 1e-9;

  private static final Comparator<Stage> ROOMIEST_LAST =
      Comparator.<Stage>comparingLong(stage -> stage.shape.expectedKeys())
          .thenComparingLong(stage -> -stage.count);

  Growth {
    Require.probability(fpp);
    Require.positive("the initial keys", initialKeys);
    Require.positive("the parts", parts);
    Require.positive("the memory cap", maxBytes);
  }

  static Growth from(Header header) throws FilterFormatException {
    Header.requireKnown("rounds", header.rounds(), 0);
    try {
      return new Growth(
          header.expectedKeys(), header.fpp(), header.options(), header.parameter(), header.seed());
    } catch (IllegalArgumentException e) {
      throw new FilterFormatException("damaged filter: " + e.getMessage());
    }
  }

  Header header(KeyType keyType, int stages) {
    return new Header(
        Kind.SCALABLE.code, keyType.code, 0, seed, stages, initialKeys, fpp, maxBytes, parts);
  }

  static long bytes(List<Stage> stages) {
    return stages.stream().mapToLong(stage -> stage.shape.sizeInBytes()).sum();
  }

  /**
   * Returns a new stage with room for so many keys, to follow the given ones, which take no more.
   *
   * @throws IllegalArgumentException if it would pass the cap or another limit
   */
  Stage next(List<Stage> stages, long leastKeys) {
    Shape shape = nextShape(stages, leastKeys);
    BlockArray.requireRoom(shape.blocks());
    return new Stage(shape, new BlockArray(shape.blocks()), 0);
  }

  Shape nextShape(List<Stage> stages, long leastKeys) {
    long last = stages.isEmpty() ? 0 : stages.get(stages.size() - 1).shape.expectedKeys();
    long keys = Math.max(initialKeys, 2 * last);
    // Under a cap, memory matters at any size.
    while (maxBytes == Long.MAX_VALUE && keys < SMALL_STEP * last && 2 * keys <= MOST_SMALL_KEYS) {
      keys *= 2;
    }
    while (keys < leastKeys) {
      keys *= 2;
    }
    int level = Long.SIZE - 1 - Long.numberOfLeadingZeros(Math.max(1, keys / initialKeys));
    double rate = fpp / parts * (1 - TIGHTENING) * StrictMath.pow(TIGHTENING, level);
    // Merges beyond the budget of parts use up rate, and later stages make do with what is left.
    double affordable = (fpp - closedRate(stages)) * (1 - TIGHTENING);
    if (affordable > 0 && affordable * ROUNDING < rate) {
      rate = affordable;
    }
    Shape shape = Shape.of(keys, rate).withSeed(seed);
    requireWithinCap(bytes(stages) + shape.sizeInBytes());
    return shape;
  }

  /**
   * Returns the stages of both lists, ORed where that keeps a stage's rate. Neither list changes.
   *
   * @throws IllegalArgumentException if they would pass the cap
   */
  List<Stage> merge(List<Stage> mine, List<Stage> theirs) {
    List<Stage> merged = new ArrayList<>(mine);
    for (Stage stage : theirs) {
      Stage partner =
          merged.stream()
              .filter(candidate -> candidate.shape.equals(stage.shape))
              .max(ROOMIEST_LAST)
              .orElse(null);
      Stage union = partner == null ? null : partner.unionWithinRate(stage);
      if (union != null) {
        merged.set(merged.indexOf(partner), union);
      } else if (stage.count > 0) {
        merged.add(stage.copy());
      }
    }
    merged.sort(ROOMIEST_LAST);
    requireWithinCap(bytes(merged));
    return merged;
  }

  /** Refuses merged stages that can reach the promised rate before another is added. */
  void requireWithinRate(List<Stage> stages) {
    int last = stages.size() - 1;
    double rate = closedRate(stages.subList(0, last)) + stages.get(last).shape.fpp();
    if (rate >= fpp) {
      throw new IllegalArgumentException(
          "cannot merge: the rate could rise to %.3g, over the promised %s; add the keys to one filter instead, or build the filters with a larger budget of parts"
              .formatted(rate, fpp));
    }
  }

  private static double closedRate(List<Stage> stages) {
    return stages.stream().mapToDouble(Stage::closedRate).sum();
  }

  private void requireWithinCap(long bytes) {
    if (bytes > maxBytes) {
      throw new IllegalArgumentException(
          "the filter would take " + bytes + " bytes, over its memory cap of " + maxBytes);
    }
  }
}
