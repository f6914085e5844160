package io.bloomfold.spark.internal.join;

import io.bloomfold.Filter;
import io.bloomfold.spark.internal.build.Values;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaRDD;

/**
 * Estimates the share of a side's rows that a filter lets through, from the start of some
 * partitions.
 */
final class PassRate {
  private static final int PARTITIONS = 16;

  /** Rows to read in all. Long runs keep the head of a sorted file from deciding alone. */
  private static final int ROWS = 1 << 21;

  /** Values to return in all, at most: 256 KiB. */
  private static final int VALUES = 1 << 15;

  private PassRate() {}

  static double of(JoinSide side, Filter filter) {
    JavaRDD<long[]> values = Values.of(side.rows(), side.hash());
    int all = values.getNumPartitions();
    int some = Math.min(all, PARTITIONS);
    int[] partitions = IntStream.range(0, some).map(i -> (int) ((long) i * all / some)).toArray();
    long seen = 0;
    long passed = 0;
    for (List<long[]> sample :
        values.mapPartitions(chunks -> sample(chunks, ROWS / some)).collectPartitions(partitions)) {
      seen += sample.get(0).length;
      passed += Arrays.stream(sample.get(0)).filter(filter::mightContain).count();
    }
    return (double) passed / Math.max(1, seen);
  }

  private static Iterator<long[]> sample(Iterator<long[]> chunks, int rows) {
    LongStream.Builder sample = LongStream.builder();
    // Random strides, since keys often repeat with a period.
    SplittableRandom random = new SplittableRandom(0);
    for (int read = 0; read < rows && chunks.hasNext(); ) {
      long[] chunk = chunks.next();
      read += chunk.length;
      for (int i = 0; i < chunk.length; i += 1 + random.nextInt(2 * ROWS / VALUES)) {
        sample.add(chunk[i]);
      }
    }
    return List.of(sample.build().toArray()).iterator();
  }
}
