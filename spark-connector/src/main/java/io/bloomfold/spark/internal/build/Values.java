package io.bloomfold.spark.internal.build;

import io.bloomfold.internal.sizing.DistinctCounter;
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
    return new DistinctCounter(all._2()).upperBound(all._1());
  }

  private static Iterator<Tuple2<Long, byte[]>> sketch(Iterator<long[]> chunks) {
    DistinctCounter sketch = new DistinctCounter();
    long count = 0;
    while (chunks.hasNext()) {
      long[] chunk = chunks.next();
      count += chunk.length;
      for (long value : chunk) {
        sketch.add(value);
      }
    }
    return List.of(new Tuple2<>(count, sketch.state())).iterator();
  }

  private static Tuple2<Long, byte[]> merge(Tuple2<Long, byte[]> one, Tuple2<Long, byte[]> other) {
    DistinctCounter both = new DistinctCounter(one._2());
    both.merge(new DistinctCounter(other._2()));
    return new Tuple2<>(one._1() + other._1(), both.state());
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
