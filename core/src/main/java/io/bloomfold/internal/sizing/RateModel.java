package io.bloomfold.internal.sizing;

import io.bloomfold.internal.kernel.Block;

/**
 * Predicts the false-positive rate of a split-block filter. The number of keys in a block follows a
 * Poisson law, and crowded blocks cause most false positives; the textbook formula ignores that and
 * so undersizes blocked filters.
 *
 * <p>Only {@link StrictMath} is used, so that every JVM gives a request the same size.
 */
public final class RateModel {
  /** Past this load every bit of a block is set, and the Poisson terms would underflow. */
  private static final double SATURATED_LOAD = 600;

  /** How far above the mean a filter's own rate may fall and still keep the promise. */
  private static final double DEVIATIONS = 2;

  /** Room for the sampling error of a user's own measurement. */
  private static final double MARGIN = 1.02;

  private static final double LANE_BITS = Integer.SIZE;

  private RateModel() {}

  /** Returns the chance that an absent key has the 64-bit hash of one of {@code keys} keys. */
  public static double collisionRate(long keys) {
    return keys * 0x1p-64;
  }

  /** Returns the rate that a filter of this size can promise when it holds {@code keys} keys. */
  public static double promisedRate(long keys, long blocks, int rounds) {
    double perRound = roundRate((double) keys * rounds / blocks, blocks);
    return Math.min(1, MARGIN * StrictMath.pow(perRound, rounds) + collisionRate(keys));
  }

  /** The chance of passing one round: its mean over all filters, plus the allowed deviations. */
  private static double roundRate(double load, long blocks) {
    if (load > SATURATED_LOAD) {
      return 1;
    }
    double mean = 0;
    double meanSquare = 0;
    double meanTimesLoad = 0;
    double weight = StrictMath.exp(-load);
    double oneClear = 1;
    double twoClear = 1;
    double last = load + 10 * StrictMath.sqrt(load) + 20;
    for (int keys = 0; keys <= last; keys++) {
      // The first two moments of the share of a lane's bits that this many keys set.
      double fill = 1 - oneClear;
      double fillSquare = (fill + (LANE_BITS - 1) * (1 - 2 * oneClear + twoClear)) / LANE_BITS;
      double pass = weight * overAllLanes(fill);
      mean += pass;
      meanTimesLoad += pass * keys;
      meanSquare += weight * overAllLanes(fillSquare);
      weight *= load / (keys + 1);
      oneClear *= 1 - 1 / LANE_BITS;
      twoClear *= 1 - 2 / LANE_BITS;
    }
    // A filter's total load is fixed, which removes the part of the variance that follows the load.
    double covariance = meanTimesLoad - mean * load;
    double variance = meanSquare - mean * mean - (load == 0 ? 0 : covariance * covariance / load);
    double sameLowHalf = load * 0x1p-32;
    return mean + sameLowHalf + DEVIATIONS * StrictMath.sqrt(Math.max(0, variance) / blocks);
  }

  private static double overAllLanes(double perLane) {
    double product = 1;
    for (int lane = 0; lane < Block.LANES; lane++) {
      product *= perLane;
    }
    return product;
  }
}
