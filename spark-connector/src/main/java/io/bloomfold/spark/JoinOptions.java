package io.bloomfold.spark;

import static java.util.Objects.requireNonNull;

import io.bloomfold.Shape;
import io.bloomfold.spark.internal.join.JoinSettings;

/** Overrides what {@link BloomJoin} would choose by itself. Each method returns new options. */
public final class JoinOptions {
  /** A side of a join. */
  public enum Side {
    /** The first dataset. */
    LEFT,
    /** The second dataset. */
    RIGHT
  }

  private final JoinSettings settings;

  private JoinOptions(JoinSettings settings) {
    this.settings = settings;
  }

  /** Returns the options that leave every choice to Bloomfold. */
  public static JoinOptions defaults() {
    return new JoinOptions(JoinSettings.DEFAULT);
  }

  /**
   * Filters this side by the other's keys. By default it is the side that Spark takes to be larger.
   */
  public JoinOptions withFilteredSide(Side side) {
    JoinSettings s = settings;
    return new JoinOptions(
        new JoinSettings(
            requireNonNull(side) == Side.LEFT,
            s.fpp(),
            s.expectedKeys(),
            s.bitmap(),
            s.maxPassRate(),
            s.forced()));
  }

  /**
   * Sets a Bloom filter's false-positive rate, 0.01 by default.
   *
   * @throws IllegalArgumentException unless it is between 0 and 1
   */
  public JoinOptions withFpp(double fpp) {
    JoinSettings s = settings;
    return new JoinOptions(
        new JoinSettings(
            s.filterLeft(),
            Shape.of(0, fpp).fpp(),
            s.expectedKeys(),
            s.bitmap(),
            s.maxPassRate(),
            s.forced()));
  }

  /**
   * Sizes a Bloom filter for this many distinct keys, and does not count them. Too low a number
   * costs time, never a row.
   *
   * @throws IllegalArgumentException if it is negative
   */
  public JoinOptions withExpectedKeys(long keys) {
    JoinSettings s = settings;
    return new JoinOptions(
        new JoinSettings(
            s.filterLeft(),
            s.fpp(),
            Shape.of(keys, 0.5).expectedKeys(),
            s.bitmap(),
            s.maxPassRate(),
            s.forced()));
  }

  /**
   * Demands or forbids an exact bitmap, which needs a join on one integer key. By default there is
   * one where such keys are dense.
   */
  public JoinOptions withBitmap(boolean bitmap) {
    JoinSettings s = settings;
    return new JoinOptions(
        new JoinSettings(
            s.filterLeft(), s.fpp(), s.expectedKeys(), bitmap, s.maxPassRate(), s.forced()));
  }

  /**
   * Runs the plain join if more than this share of a sample passes the filter. The default is 0.7,
   * and 1 takes no sample.
   *
   * @throws IllegalArgumentException unless it is from 0 to 1
   */
  public JoinOptions withMaxPassRate(double rate) {
    if (!(rate >= 0 && rate <= 1)) {
      throw new IllegalArgumentException("the pass rate must be from 0 to 1, but is " + rate);
    }
    JoinSettings s = settings;
    return new JoinOptions(
        new JoinSettings(s.filterLeft(), s.fpp(), s.expectedKeys(), s.bitmap(), rate, s.forced()));
  }

  /**
   * Filters even where that seems not to pay. An input that may differ between reads is then
   * checkpointed: in the context's checkpoint directory if it has one, and else on the executors.
   */
  public JoinOptions forced() {
    JoinSettings s = settings;
    return new JoinOptions(
        new JoinSettings(
            s.filterLeft(), s.fpp(), s.expectedKeys(), s.bitmap(), s.maxPassRate(), true));
  }

  JoinSettings settings() {
    return settings;
  }
}
