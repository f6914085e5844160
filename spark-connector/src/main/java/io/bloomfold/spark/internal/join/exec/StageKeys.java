package io.bloomfold.spark.internal.join.exec;

import io.bloomfold.KeyType;
import io.bloomfold.spark.internal.build.KeyRdd;
import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.probe.EqualityHash;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shuffle.Serialized;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;

/**
 * Reads the keys of a stage's rows.
 *
 * @param hash the keys' value in a filter, bound to the rows' fields
 * @param columns the keys themselves, bound likewise
 */
public record StageKeys(Expression hash, List<Expression> columns) implements Serializable {
  private static final int CHUNK = 1 << 13;

  /** The keys of some rows: chunks of their values, and the bounds of each column. */
  record Portion(List<long[]> values, List<KeyBounds> bounds) implements Serializable {
    Portion merge(Portion other) {
      values.addAll(other.values);
      for (int i = 0; i < bounds.size(); i++) {
        bounds.get(i).merge(other.bounds.get(i));
      }
      return this;
    }
  }

  /** Reads all rows, and keeps their values only if asked to. */
  Portion read(Iterator<InternalRow> rows, boolean keepValues) {
    List<Expression> fields = new ArrayList<>(List.of(hash));
    columns.forEach(column -> fields.add(EqualityHash.orNull(column)));
    UnsafeProjection projection = UnsafeProjection.create(Seqs.of(fields));
    DataType[] types = columns.stream().map(Expression::dataType).toArray(DataType[]::new);
    int[] bounded =
        IntStream.range(0, types.length).filter(i -> KeyBounds.accepts(types[i])).toArray();
    KeyBounds[] bounds = Stream.of(types).map(KeyBounds::new).toArray(KeyBounds[]::new);
    List<long[]> values = new ArrayList<>();
    long[] chunk = new long[CHUNK];
    while (rows.hasNext()) {
      int count = 0;
      while (count < CHUNK && rows.hasNext()) {
        UnsafeRow key = projection.apply(rows.next());
        if (!key.isNullAt(0)) {
          chunk[count++] = key.getLong(0);
        }
        for (int i : bounded) {
          if (!key.isNullAt(1 + i)) {
            bounds[i].add(key.get(1 + i, types[i]));
          }
        }
      }
      if (keepValues) {
        values.add(Arrays.copyOf(chunk, count));
      }
    }
    return new Portion(values, List.of(bounds));
  }

  /** Brings the keys to the driver. */
  Portion collect(JavaRDD<InternalRow> rows, boolean keepValues) {
    return Serialized.collect(
            rows.mapPartitions(all -> List.of(read(all, keepValues)).iterator()), Portion.class)
        .stream()
        .reduce(read(Collections.emptyIterator(), false), Portion::merge);
  }

  /** Returns the values, and leaves them on the executors. */
  KeyRdd values(JavaRDD<InternalRow> rows) {
    return new KeyRdd(Values.of(Plans.project(rows, List.of(hash))), KeyType.INTEGER);
  }
}
