package io.bloomfold.spark.internal.build;

import io.bloomfold.Filter;
import io.bloomfold.spark.internal.probe.ObjectKey;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shuffle.PortionIterator;
import io.bloomfold.spark.internal.shuffle.Shuffles;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import scala.Tuple2;

/**
 * Keys as chunks of their 64-bit values. That is all a build needs, and at eight bytes a key it is
 * cheap to cache, so an input is read once even when its keys are counted first.
 */
public final class Values {
  private static final int CHUNK = ValueSink.CHUNK;

  /** What a task holds at a time while it sorts values by destination: 16 MiB. */
  private static final int PORTION_VALUES = 1 << 21;

  /** Names the partition of a value. */
  public interface Route extends LongToIntFunction, Serializable {}

  private Values() {}

  /** Returns the values of a long column, without its nulls. */
  public static JavaRDD<long[]> of(Dataset<?> dataset, Column value) {
    Dataset<Row> column = dataset.select(value);
    return column.queryExecution().executedPlan() instanceof WholeStageCodegenExec generated
        ? Plans.withSqlSettings(dataset.sparkSession(), () -> ValueSink.drain(generated))
        : of(Plans.rows(column));
  }

  /** Returns the values of rows of one long field, without its nulls. */
  public static JavaRDD<long[]> of(JavaRDD<InternalRow> rows) {
    return rows.mapPartitions(all -> new PortionIterator<>(all, Values::chunkOfRows));
  }

  /**
   * Reads the start of a few partitions, which are spread over all.
   *
   * @param rows about how many to read in all
   * @param stride one value in this many is returned
   */
  public static List<long[]> sample(JavaRDD<long[]> values, int partitions, int rows, int stride) {
    int all = values.getNumPartitions();
    int some = Math.min(all, partitions);
    int[] chosen = IntStream.range(0, some).map(i -> (int) ((long) i * all / some)).toArray();
    return Stream.of(
            values
                .mapPartitions(chunks -> head(chunks, rows / some, stride))
                .collectPartitions(chosen))
        .flatMap(List::stream)
        .toList();
  }

  private static Iterator<long[]> head(Iterator<long[]> chunks, int rows, int stride) {
    LongStream.Builder sample = LongStream.builder();
    // Random strides, since keys often repeat with a period.
    SplittableRandom random = new SplittableRandom(0);
    for (int read = 0; read < rows && chunks.hasNext(); ) {
      long[] chunk = chunks.next();
      read += chunk.length;
      for (int i = 0; i < chunk.length; i += 1 + random.nextInt(2 * stride - 1)) {
        sample.add(chunk[i]);
      }
    }
    return List.of(sample.build().toArray()).iterator();
  }

  /** Returns the values of an RDD's elements, without its nulls. */
  public static <T> JavaRDD<long[]> of(JavaRDD<T> keys, ObjectKey form) {
    return keys.mapPartitions(
        all -> new PortionIterator<>(all, rest -> chunkOfObjects(rest, form)));
  }

  /** Returns the values that a filter may contain, or else the others. It overwrites the array. */
  public static long[] select(long[] values, Filter filter, boolean contained) {
    boolean[] found = new boolean[values.length];
    filter.mightContain(values, found);
    int kept = 0;
    for (int i = 0; i < values.length; i++) {
      values[kept] = values[i];
      kept += found[i] == contained ? 1 : 0;
    }
    return Arrays.copyOf(values, kept);
  }

  public static long count(JavaRDD<long[]> values) {
    return values.map(chunk -> (long) chunk.length).fold(0L, Long::sum);
  }

  /** Shuffles each value to the partition that a route names. */
  public static JavaRDD<long[]> route(JavaRDD<long[]> values, int partitions, Route route) {
    return Shuffles.send(
        values.mapPartitionsToPair(
            chunks -> new PortionIterator<>(chunks, rest -> split(rest, partitions, route))),
        partitions);
  }

  private static Iterator<Tuple2<Integer, long[]>> split(
      Iterator<long[]> chunks, int partitions, Route route) {
    LongStream.Builder[] buffers = new LongStream.Builder[partitions];
    for (int taken = 0; taken < PORTION_VALUES && chunks.hasNext(); ) {
      for (long value : chunks.next()) {
        int to = route.applyAsInt(value);
        if (buffers[to] == null) {
          buffers[to] = LongStream.builder();
        }
        buffers[to].add(value);
        taken++;
      }
    }
    return IntStream.range(0, partitions)
        .filter(to -> buffers[to] != null)
        .mapToObj(to -> new Tuple2<>(to, buffers[to].build().toArray()))
        .iterator();
  }

  private static Iterator<long[]> chunkOfRows(Iterator<InternalRow> rows) {
    long[] chunk = new long[CHUNK];
    int count = 0;
    while (count < CHUNK && rows.hasNext()) {
      InternalRow row = rows.next();
      if (!row.isNullAt(0)) {
        chunk[count++] = row.getLong(0);
      }
    }
    return List.of(ValueSink.trimmed(chunk, count)).iterator();
  }

  private static Iterator<long[]> chunkOfObjects(Iterator<?> keys, ObjectKey form) {
    long[] chunk = new long[CHUNK];
    int count = 0;
    while (count < CHUNK && keys.hasNext()) {
      Object key = keys.next();
      if (key != null) {
        chunk[count++] = form.value(key);
      }
    }
    return List.of(ValueSink.trimmed(chunk, count)).iterator();
  }
}
