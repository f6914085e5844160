package io.bloomfold.spark.internal.join;

import io.bloomfold.Filter;
import io.bloomfold.spark.internal.build.Values;
import java.util.stream.LongStream;

/** Estimates the share of a side's rows that a filter lets through. */
final class PassRate {
  private static final int PARTITIONS = 16;

  /** Long runs keep the head of a sorted file from deciding alone. */
  private static final int ROWS = 1 << 21;

  /** Keeps the sample at 256 KiB. */
  private static final int STRIDE = 64;

  private PassRate() {}

  /** Returns whether a side has fewer rows than a small number. A large side is not counted. */
  static boolean hasFewerRows(JoinSide side, long rows) {
    int most = (int) Math.min(rows, ROWS / PARTITIONS);
    return side.rows().select(side.hash()).takeAsList(most).size() < most;
  }

  static double of(JoinSide side, Filter filter) {
    long[] sample =
        Values.sample(Values.of(side.rows(), side.hash()), PARTITIONS, ROWS, STRIDE).stream()
            .flatMapToLong(LongStream::of)
            .toArray();
    return (double) LongStream.of(sample).filter(filter::mightContain).count()
        / Math.max(1, sample.length);
  }
}
