package io.bloomfold.spark.internal.build;

import com.dynatrace.hash4j.distinctcount.UltraLogLog;
import io.bloomfold.internal.kernel.Placement;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.Tuple2;

/**
 * Keys as chunks of their 64-bit values. That is all a build needs, and at eight bytes a key it is
 * cheap to cache, so an input is read once even when its keys are counted first.
 */
public final class Values {
  private static final int CHUNK = 1 << 15;

  /** 16 KiB of registers, for a standard error of 0.6%. */
  private static final int PRECISION = 14;

  /** Four standard errors. */
  private static final double ESTIMATE_MARGIN = 1.025;

  private Values() {}

  /** Returns the values of a long column, without its nulls. */
  public static JavaRDD<long[]> of(Dataset<?> dataset, Column value) {
    return dataset.select(value).queryExecution().toRdd().toJavaRDD().mapPartitions(Values::chunks);
  }

  public static long count(JavaRDD<long[]> values) {
    return values.map(chunk -> (long) chunk.length).fold(0L, Long::sum);
  }

  /** Returns a number that is all but certainly at least the count of distinct values. */
  public static long distinctBound(JavaRDD<long[]> values) {
    if (values.getNumPartitions() == 0) {
      return 0;
    }
    Tuple2<Long, byte[]> all = values.mapPartitions(Values::sketch).treeReduce(Values::merge);
    double estimate = UltraLogLog.wrap(all._2()).getDistinctCountEstimate();
    // The constant covers small counts, where one collision is a large relative error.
    return Math.min(all._1(), (long) (estimate * ESTIMATE_MARGIN) + 4);
  }

  private static Iterator<Tuple2<Long, byte[]>> sketch(Iterator<long[]> chunks) {
    UltraLogLog sketch = UltraLogLog.create(PRECISION);
    long count = 0;
    while (chunks.hasNext()) {
      long[] chunk = chunks.next();
      count += chunk.length;
      for (long value : chunk) {
        sketch.add(Placement.mix(value));
      }
    }
    return List.of(new Tuple2<>(count, sketch.getState())).iterator();
  }

  private static Tuple2<Long, byte[]> merge(Tuple2<Long, byte[]> one, Tuple2<Long, byte[]> other) {
    UltraLogLog both = UltraLogLog.merge(UltraLogLog.wrap(one._2()), UltraLogLog.wrap(other._2()));
    return new Tuple2<>(one._1() + other._1(), both.getState());
  }

  private static Iterator<long[]> chunks(Iterator<InternalRow> rows) {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return rows.hasNext();
      }

      @Override
      public long[] next() {
        long[] chunk = new long[CHUNK];
        int count = 0;
        while (count < CHUNK && rows.hasNext()) {
          InternalRow row = rows.next();
          if (!row.isNullAt(0)) {
            chunk[count++] = row.getLong(0);
          }
        }
        return count == CHUNK ? chunk : Arrays.copyOf(chunk, count);
      }
    };
  }
}
