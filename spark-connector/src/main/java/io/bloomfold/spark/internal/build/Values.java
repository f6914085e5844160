package io.bloomfold.spark.internal.build;

import io.bloomfold.spark.internal.probe.ObjectKey;
import io.bloomfold.spark.internal.shim.Plans;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.LongToIntFunction;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * Keys as chunks of their 64-bit values. That is all a build needs, and at eight bytes a key it is
 * cheap to cache, so an input is read once even when its keys are counted first.
 */
public final class Values {
  private static final int CHUNK = 1 << 15;

  /** What a task holds at a time while it sorts values by destination: 16 MiB. */
  private static final int BURST = 1 << 21;

  /** Names the partition of a value. */
  public interface Route extends LongToIntFunction, Serializable {}

  private Values() {}

  /** Returns the values of a long column, without its nulls. */
  public static JavaRDD<long[]> of(Dataset<?> dataset, Column value) {
    return of(Plans.rows(dataset.select(value)), 0, null);
  }

  /** Returns the values of a long field, and may count its nulls. */
  public static JavaRDD<long[]> of(
      JavaRDD<InternalRow> rows, int field, @Nullable LongAccumulator nulls) {
    return rows.mapPartitions(all -> new Bursts<>(all, rest -> chunkOfRows(rest, field, nulls)));
  }

  /** Returns the values of an RDD's elements, without its nulls. */
  public static <T> JavaRDD<long[]> of(JavaRDD<T> keys, ObjectKey form) {
    return keys.mapPartitions(all -> new Bursts<>(all, rest -> chunkOfObjects(rest, form)));
  }

  public static long count(JavaRDD<long[]> values) {
    return values.map(chunk -> (long) chunk.length).fold(0L, Long::sum);
  }

  /** Shuffles each value to the partition that a route names. */
  public static JavaRDD<long[]> route(JavaRDD<long[]> values, int partitions, Route route) {
    return Shuffles.send(
        values.mapPartitionsToPair(
            chunks -> new Bursts<>(chunks, rest -> split(rest, partitions, route))),
        long[].class,
        partitions);
  }

  private static Iterator<Tuple2<Integer, long[]>> split(
      Iterator<long[]> chunks, int partitions, Route route) {
    Map<Integer, LongStream.Builder> used = new HashMap<>();
    LongStream.Builder[] parts = new LongStream.Builder[partitions];
    for (int taken = 0; taken < BURST && chunks.hasNext(); ) {
      for (long value : chunks.next()) {
        int to = route.applyAsInt(value);
        if (parts[to] == null) {
          parts[to] = LongStream.builder();
          used.put(to, parts[to]);
        }
        parts[to].add(value);
        taken++;
      }
    }
    return used.entrySet().stream()
        .map(part -> new Tuple2<>(part.getKey(), part.getValue().build().toArray()))
        .iterator();
  }

  private static Iterator<long[]> chunkOfRows(
      Iterator<InternalRow> rows, int field, @Nullable LongAccumulator nulls) {
    long[] chunk = new long[CHUNK];
    int count = 0;
    while (count < CHUNK && rows.hasNext()) {
      InternalRow row = rows.next();
      if (!row.isNullAt(field)) {
        chunk[count++] = row.getLong(field);
      } else if (nulls != null) {
        nulls.add(1);
      }
    }
    return trimmed(chunk, count);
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
    return trimmed(chunk, count);
  }

  private static Iterator<long[]> trimmed(long[] chunk, int count) {
    return List.of(count == CHUNK ? chunk : Arrays.copyOf(chunk, count)).iterator();
  }
}
